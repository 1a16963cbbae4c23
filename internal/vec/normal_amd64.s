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

	VBROADCASTSD 16(R8), Y5
	VMULPD Y5, Y0, Y7
	VADDPD Y9, Y7, Y7 // rounded
	VSUBPD Y9, Y7, Y1 // k
	VBROADCASTSD 32(R8), Y5
	VBROADCASTSD 40(R8), Y6
	VMULPD Y1, Y5, Y5
	VMULPD Y1, Y6, Y6
	VSUBPD Y5, Y0, Y0
	VSUBPD Y6, Y0, Y0 // r
	VMULPD Y0, Y0, Y2 // square
	VBROADCASTSD (DX), Y3
	VBROADCASTSD 8(DX), Y4
	TERMS(2)
	TERMS(4)
	TERMS(6)
	TERMS(8)
	TERMS(10)
	VMULPD Y0, Y3, Y3
	VADDPD Y4, Y3, Y3
	VMULPD Y2, Y3, Y3
	VADDPD Y0, Y3, Y3
	VBROADCASTSD 48(R8), Y5
	VADDPD Y5, Y3, Y3
	VPSLLQ $52, Y7, Y7
	VMULPD Y7, Y3, Y3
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
