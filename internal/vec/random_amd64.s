//go:build !purego

#include "textflag.h"

// SPLAT sets every lane of y, whose low half is x, to a 64-bit constant.
#define SPLAT(value, x, y) \
	MOVQ $value, AX; \
	VMOVQ AX, x; \
	VPBROADCASTQ x, y

// PAIRS loads the two floats at each of base + scale*(R8, R9, R10, R11), the
// first ones into Y2 and the second ones into Y3. It is faster than a gather.
#define PAIRS(base, scale) \
	VMOVUPD (base)(R8*scale), X0; \
	VMOVUPD (base)(R9*scale), X1; \
	VINSERTF128 $1, (base)(R10*scale), Y0, Y0; \
	VINSERTF128 $1, (base)(R11*scale), Y1, Y1; \
	VUNPCKLPD Y1, Y0, Y2; \
	VUNPCKHPD Y1, Y0, Y3

// LIST appends BX + (the lowest set bit of AX) to the R13 entries at R12,
// and clears that bit.
#define LIST \
	BSFL AX, R8; \
	ADDL BX, R8; \
	MOVL R8, (R12)(R13*4); \
	INCQ R13; \
	LEAL -1(AX), R8; \
	ANDL R8, AX

// func fillAVX2(state *Xoshiro, dst []uint64)
TEXT ·fillAVX2(SB), NOSPLIT, $0-32
	MOVQ state+0(FP), SI
	MOVQ dst_base+8(FP), DI
	MOVQ dst_len+16(FP), CX
	VMOVDQU (SI), Y0
	VMOVDQU 32(SI), Y1
	VMOVDQU 64(SI), Y2
	VMOVDQU 96(SI), Y3
	XORQ BX, BX
	JMP  test

	PCALIGN $32

loop:
	VPADDQ Y0, Y3, Y4
	VPSLLQ $23, Y4, Y5
	VPSRLQ $41, Y4, Y4
	VPOR   Y4, Y5, Y4
	VPADDQ Y0, Y4, Y4
	VMOVDQU Y4, (DI)(BX*8)
	VPSLLQ $17, Y1, Y6
	VPXOR  Y0, Y2, Y2
	VPXOR  Y1, Y3, Y3
	VPXOR  Y2, Y1, Y1
	VPXOR  Y3, Y0, Y0
	VPXOR  Y6, Y2, Y2
	VPSLLQ $45, Y3, Y7
	VPSRLQ $19, Y3, Y3
	VPOR   Y7, Y3, Y3
	ADDQ   $4, BX

test:
	CMPQ BX, CX
	JLT  loop
	VMOVDQU Y0, (SI)
	VMOVDQU Y1, 32(SI)
	VMOVDQU Y2, 64(SI)
	VMOVDQU Y3, 96(SI)
	VZEROUPPER
	RET

// func zigguratAVX2(dst []float64, words []uint64, widths *[1025]float64, sign uint64, slow []uint32) int
TEXT ·zigguratAVX2(SB), NOSPLIT, $0-96
	MOVQ dst_base+0(FP), DI
	MOVQ words_base+24(FP), SI
	MOVQ words_len+32(FP), CX
	MOVQ widths+48(FP), DX
	MOVQ slow_base+64(FP), R12
	VPBROADCASTQ sign+56(FP), Y12
	SPLAT(0x3ff0000000000000, X13, Y13) // 1
	SPLAT(0x3fefffffffffffff, X14, Y14) // 1 - 2^-53
	XORQ R13, R13
	XORQ BX, BX

	PCALIGN $32

loop:
	MOVL (SI)(BX*8), R8
	MOVL 8(SI)(BX*8), R9
	MOVL 16(SI)(BX*8), R10
	MOVL 24(SI)(BX*8), R11
	ANDL $1023, R8
	ANDL $1023, R9
	ANDL $1023, R10
	ANDL $1023, R11
	PAIRS(DX, 8)
	VMOVDQU (SI)(BX*8), Y4
	VPSRLQ  $12, Y4, Y5
	VPOR    Y13, Y5, Y5
	VSUBPD  Y14, Y5, Y5
	VMULPD  Y2, Y5, Y5
	VPAND   Y12, Y4, Y4
	VPSLLQ  $52, Y4, Y4
	VPOR    Y5, Y4, Y4
	VMOVUPD Y4, (DI)(BX*8)
	VCMPPD  $13, Y3, Y5, Y5 // x >= the next width
	VMOVMSKPD Y5, AX
	TESTL AX, AX
	JNZ   list

next:
	ADDQ $4, BX
	CMPQ BX, CX
	JLT  loop
	MOVQ R13, ret+88(FP)
	VZEROUPPER
	RET

list:
	LIST
	JNZ list
	JMP next

// func rescaleAVX2(x []float64, words []uint64, slots *[1024]Affine, slow []uint32) int
TEXT ·rescaleAVX2(SB), NOSPLIT, $0-88
	MOVQ x_base+0(FP), DI
	MOVQ x_len+8(FP), CX
	MOVQ words_base+24(FP), SI
	MOVQ slots+48(FP), DX
	MOVQ slow_base+56(FP), R12
	XORQ R13, R13
	XORQ BX, BX

	PCALIGN $32

loop:
	// R8..R11 become byte offsets of slots.
	MOVQ (SI)(BX*2), R8
	MOVQ R8, R9
	MOVQ R8, R10
	MOVQ R8, R11
	SHLL $4, R8
	SHRQ $12, R9
	SHRQ $28, R10
	SHRQ $44, R11
	ANDL $0x3ff0, R8
	ANDL $0x3ff0, R9
	ANDL $0x3ff0, R10
	ANDL $0x3ff0, R11
	PAIRS(DX, 1)
	VMULPD  (DI)(BX*8), Y3, Y4
	VADDPD  Y2, Y4, Y4
	VMOVUPD Y4, (DI)(BX*8)
	VMOVMSKPD Y3, AX
	TESTL AX, AX
	JNZ   list

next:
	ADDQ $4, BX
	CMPQ BX, CX
	JLT  loop
	MOVQ R13, ret+80(FP)
	VZEROUPPER
	RET

list:
	LIST
	JNZ list
	JMP next
