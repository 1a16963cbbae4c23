//go:build !purego

#include "textflag.h"

// TERMS takes one step of Horner's rule for the odd terms (Y3) and the even (Y4).
#define TERMS(j) \
	VBROADCASTSD (8*j)(DX), Y5; \
	VBROADCASTSD (8*j+8)(DX), Y6; \
	VMULPD Y2, Y3, Y3; \
	VMULPD Y2, Y4, Y4; \
	VADDPD Y5, Y3, Y3; \
	VADDPD Y6, Y4, Y4

// EXP sets Y3 to e^Y0. It needs expTerms in DX, expConstants in R8 and rounder in Y9.
#define EXP \
	VBROADCASTSD 16(R8), Y5; \
	VMULPD Y5, Y0, Y7; \
	VADDPD Y9, Y7, Y7; /* rounded */ \
	VSUBPD Y9, Y7, Y1; /* k */ \
	VBROADCASTSD 32(R8), Y5; \
	VBROADCASTSD 40(R8), Y6; \
	VMULPD Y1, Y5, Y5; \
	VMULPD Y1, Y6, Y6; \
	VSUBPD Y5, Y0, Y0; \
	VSUBPD Y6, Y0, Y0; /* r */ \
	VMULPD Y0, Y0, Y2; \
	VBROADCASTSD (DX), Y3; \
	VBROADCASTSD 8(DX), Y4; \
	TERMS(2); \
	TERMS(4); \
	TERMS(6); \
	TERMS(8); \
	TERMS(10); \
	VMULPD Y0, Y3, Y3; \
	VADDPD Y4, Y3, Y3; \
	VMULPD Y2, Y3, Y3; \
	VADDPD Y0, Y3, Y3; \
	VBROADCASTSD 48(R8), Y5; \
	VADDPD Y5, Y3, Y3; \
	VPSLLQ $52, Y7, Y7; \
	VMULPD Y7, Y3, Y3

// func addNormalAVX2(dst, x []float64, mean, perSD, height float64)
TEXT ·addNormalAVX2(SB), NOSPLIT, $0-72
	MOVQ dst_base+0(FP), DI
	MOVQ x_base+24(FP), SI
	MOVQ x_len+32(FP), CX
	VBROADCASTSD mean+48(FP), Y14
	VBROADCASTSD perSD+56(FP), Y13
	VBROADCASTSD height+64(FP), Y12
	LEAQ ·expTerms(SB), DX
	LEAQ ·expConstants(SB), R8
	VBROADCASTSD (R8), Y11   // minusHalf
	VBROADCASTSD 8(R8), Y10  // least
	VBROADCASTSD 24(R8), Y9  // rounder
	XORQ BX, BX

	PCALIGN $32

loop:
	VMOVUPD (SI)(BX*8), Y0
	VSUBPD  Y14, Y0, Y0
	VMULPD  Y13, Y0, Y0
	VMULPD  Y0, Y0, Y0
	VMULPD  Y11, Y0, Y0      // power
	VCMPPD  $13, Y10, Y0, Y8 // power >= least
	VMOVMSKPD Y8, AX
	TESTL AX, AX
	JZ    next
	VANDPD Y8, Y0, Y0
	EXP
	VMULPD Y12, Y3, Y3
	VANDPD Y8, Y3, Y3
	VADDPD (DI)(BX*8), Y3, Y3
	VMOVUPD Y3, (DI)(BX*8)

next:
	ADDQ $4, BX
	CMPQ BX, CX
	JLT  loop
	VZEROUPPER
	RET

// func expAVX2(dst, x []float64) int
// It stops before four values of which one is too large or NaN, and returns how many it did.
TEXT ·expAVX2(SB), NOSPLIT, $0-56
	MOVQ dst_base+0(FP), DI
	MOVQ x_base+24(FP), SI
	MOVQ x_len+32(FP), CX
	LEAQ ·expTerms(SB), DX
	LEAQ ·expConstants(SB), R8
	VBROADCASTSD 56(R8), Y11 // most
	VBROADCASTSD 8(R8), Y10  // least
	VBROADCASTSD 24(R8), Y9  // rounder
	XORQ BX, BX

	PCALIGN $32

loop:
	VMOVUPD (SI)(BX*8), Y0
	VCMPPD  $2, Y11, Y0, Y8 // x <= most
	VMOVMSKPD Y8, AX
	CMPL AX, $15
	JNE  done
	VCMPPD $13, Y10, Y0, Y8 // x >= least
	VANDPD Y8, Y0, Y0
	EXP
	VANDPD  Y8, Y3, Y3
	VMOVUPD Y3, (DI)(BX*8)
	ADDQ $4, BX
	CMPQ BX, CX
	JLT  loop

done:
	MOVQ BX, ret+48(FP)
	VZEROUPPER
	RET

// func logAVX2(dst, x []float64) int
// It stops before four values of which one is out of range and not zero, and returns how many it did.
TEXT ·logAVX2(SB), NOSPLIT, $0-56
	MOVQ dst_base+0(FP), DI
	MOVQ x_base+24(FP), SI
	MOVQ x_len+32(FP), CX
	LEAQ ·logTerms(SB), DX
	LEAQ ·logConstants(SB), R8
	VBROADCASTSD (R8), Y14   // least
	VBROADCASTSD 8(R8), Y13  // most
	VBROADCASTSD 16(R8), Y12 // rootHalf
	VBROADCASTSD 24(R8), Y11 // one
	VBROADCASTSD 32(R8), Y10 // bias
	XORQ BX, BX

	PCALIGN $32

loop:
	VMOVUPD (SI)(BX*8), Y0
	VXORPD  Y8, Y8, Y8
	VCMPPD  $0, Y8, Y0, Y8   // x == 0
	VCMPPD  $13, Y14, Y0, Y1 // x >= least
	VCMPPD  $2, Y13, Y0, Y2  // x <= most
	VANDPD  Y1, Y2, Y1
	VORPD   Y8, Y1, Y1
	VMOVMSKPD Y1, AX
	CMPL AX, $15
	JNE  done

	VPSUBQ Y12, Y0, Y7
	VPADDQ Y11, Y7, Y7
	VPSRLQ $52, Y7, Y7 // k + 1023
	VPSLLQ $52, Y7, Y1
	VPSUBQ Y1, Y0, Y0
	VPADDQ Y11, Y0, Y0 // m
	VPSRLQ $52, Y10, Y1
	VPSLLQ $52, Y1, Y1
	VPOR   Y1, Y7, Y7
	VSUBPD Y10, Y7, Y7 // k
	VADDPD Y11, Y0, Y1
	VSUBPD Y11, Y0, Y0
	VDIVPD Y1, Y0, Y0  // s
	VMULPD Y0, Y0, Y1  // square
	VMULPD Y1, Y1, Y2
	VBROADCASTSD (DX), Y3
	VBROADCASTSD 8(DX), Y4
	TERMS(2)
	TERMS(4)
	TERMS(6)
	TERMS(8)
	VMULPD Y1, Y3, Y3
	VADDPD Y4, Y3, Y3
	VMULPD Y1, Y3, Y3
	VMULPD Y0, Y3, Y3
	VBROADCASTSD 48(R8), Y5
	VMULPD Y7, Y5, Y5
	VADDPD Y5, Y3, Y3 // rest
	VADDPD Y0, Y0, Y0
	VADDPD Y0, Y3, Y3
	VBROADCASTSD 40(R8), Y5
	VMULPD Y7, Y5, Y5
	VADDPD Y5, Y3, Y3
	VBROADCASTSD 56(R8), Y5
	VBLENDVPD Y8, Y5, Y3, Y3
	VMOVUPD Y3, (DI)(BX*8)
	ADDQ $4, BX
	CMPQ BX, CX
	JLT  loop

done:
	MOVQ BX, ret+48(FP)
	VZEROUPPER
	RET
