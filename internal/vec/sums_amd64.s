//go:build !purego

#include "textflag.h"

// ACCUMULATE adds the four values at offset(SI) to one half of the lanes.
#define ACCUMULATE(offset, sum, squares, min, max) \
	VMOVUPD offset(SI), Y8; \
	VMINPD  min, Y8, min; \
	VMAXPD  max, Y8, max; \
	VSUBPD  Y14, Y8, Y8; \
	VMULPD  Y13, Y8, Y8; \
	VADDPD  Y8, sum, sum; \
	VMULPD  Y8, Y8, Y8; \
	VADDPD  Y8, squares, squares

// func summarizeAVX2(l *sumLanes, x []float64, shift, scale float64)
TEXT ·summarizeAVX2(SB), NOSPLIT, $0-48
	MOVQ l+0(FP), DI
	MOVQ x_base+8(FP), SI
	MOVQ x_len+16(FP), CX
	VBROADCASTSD shift+32(FP), Y14
	VBROADCASTSD scale+40(FP), Y13
	VMOVUPD (DI), Y0
	VMOVUPD 32(DI), Y1
	VMOVUPD 64(DI), Y2
	VMOVUPD 96(DI), Y3
	VMOVUPD 128(DI), Y4
	VMOVUPD 160(DI), Y5
	VMOVUPD 192(DI), Y6
	VMOVUPD 224(DI), Y7

	PCALIGN $32

loop:
	ACCUMULATE(0, Y0, Y2, Y4, Y6)
	ACCUMULATE(32, Y1, Y3, Y5, Y7)
	ADDQ $64, SI
	SUBQ $8, CX
	JGT  loop
	VMOVUPD Y0, (DI)
	VMOVUPD Y1, 32(DI)
	VMOVUPD Y2, 64(DI)
	VMOVUPD Y3, 96(DI)
	VMOVUPD Y4, 128(DI)
	VMOVUPD Y5, 160(DI)
	VMOVUPD Y6, 192(DI)
	VMOVUPD Y7, 224(DI)
	VZEROUPPER
	RET

// ADDCELL adds the i-th staged term to the cell whose number is staged with it.
#define ADDCELL(i) \
	MOVL    (4*i)(R9), AX; \
	SHLQ    $5, AX; \
	VMOVUPD (32*i)(R8), Y0; \
	VADDPD  (DI)(AX*1), Y0, Y0; \
	VMOVUPD Y0, (DI)(AX*1)

// func binAVX2(cells []Cell, x []float64, start, perStep float64)
//
// Values go in batches of 64: first their cell numbers and terms are staged
// on the stack, then the terms are added. With the addresses known early, the
// processor seldom has to guess whether two values share a cell.
TEXT ·binAVX2(SB), 0, $2336-64
	MOVQ cells_base+0(FP), DI
	MOVQ cells_len+8(FP), AX
	MOVQ x_base+24(FP), SI
	MOVQ x_len+32(FP), CX
	VBROADCASTSD start+48(FP), Y14
	VBROADCASTSD perStep+56(FP), Y13
	DECQ AX
	VMOVQ AX, X12
	VPBROADCASTD X12, X12 // the last cell: no input can write past it
	MOVQ $0x3ff0000000000000, AX
	VMOVQ AX, X11
	VPBROADCASTQ X11, Y11
	VXORPD Y10, Y10, Y10
	LEAQ 31(SP), R10
	ANDQ $-32, R10

batch:
	MOVQ $64, DX
	CMPQ CX, DX
	CMOVQLT CX, DX
	SUBQ DX, CX
	MOVQ DX, BX
	MOVQ R10, R8
	LEAQ 2048(R10), R9

	PCALIGN $32

stage:
	VMOVUPD  (SI), Y0
	VSUBPD   Y14, Y0, Y0
	VMULPD   Y13, Y0, Y0
	VROUNDPD $8, Y0, Y1
	VCVTPD2DQY Y1, X2
	VPMINUD  X12, X2, X2
	VMOVDQU  X2, (R9)
	VSUBPD   Y1, Y0, Y0       // t
	VMULPD   Y0, Y0, Y1       // t²
	VUNPCKLPD Y0, Y11, Y2     // 1, t of values 0 and 2
	VUNPCKHPD Y0, Y11, Y3     // 1, t of values 1 and 3
	VUNPCKLPD Y10, Y1, Y4     // t², 0 of values 0 and 2
	VUNPCKHPD Y10, Y1, Y5     // t², 0 of values 1 and 3
	VINSERTF128 $1, X4, Y2, Y6
	VINSERTF128 $1, X5, Y3, Y7
	VPERM2F128 $0x31, Y4, Y2, Y8
	VPERM2F128 $0x31, Y5, Y3, Y9
	VMOVUPD Y6, (R8)
	VMOVUPD Y7, 32(R8)
	VMOVUPD Y8, 64(R8)
	VMOVUPD Y9, 96(R8)
	ADDQ $32, SI
	ADDQ $128, R8
	ADDQ $16, R9
	SUBQ $4, BX
	JGT  stage
	MOVQ R10, R8
	LEAQ 2048(R10), R9

	PCALIGN $32

add:
	ADDCELL(0)
	ADDCELL(1)
	ADDCELL(2)
	ADDCELL(3)
	ADDQ $128, R8
	ADDQ $16, R9
	SUBQ $4, DX
	JGT  add
	TESTQ CX, CX
	JGT  batch
	VZEROUPPER
	RET

#define TAP(offset, sum) \
	VMULPD offset(SI)(BX*8), Y4, Y5; \
	VADDPD Y5, sum, sum

// func correlateAVX2(dst, x, taps []float64)
TEXT ·correlateAVX2(SB), NOSPLIT, $0-72
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ x_base+24(FP), SI
	MOVQ taps_base+48(FP), DX
	MOVQ taps_len+56(FP), R8
	JMP  test

block:
	VXORPD Y0, Y0, Y0
	VXORPD Y1, Y1, Y1
	VXORPD Y2, Y2, Y2
	VXORPD Y3, Y3, Y3
	XORQ   BX, BX

	PCALIGN $32

tap:
	VBROADCASTSD (DX)(BX*8), Y4
	TAP(0, Y0)
	TAP(32, Y1)
	TAP(64, Y2)
	TAP(96, Y3)
	INCQ BX
	CMPQ BX, R8
	JLT  tap
	VMOVUPD Y0, (DI)
	VMOVUPD Y1, 32(DI)
	VMOVUPD Y2, 64(DI)
	VMOVUPD Y3, 96(DI)
	ADDQ $128, DI
	ADDQ $128, SI

test:
	SUBQ $16, CX
	JGE  block
	VZEROUPPER
	RET
