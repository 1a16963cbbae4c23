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

// OFFSETS turns the whole numbers in Y1 into AX, BX, R8 and R9. It caps them at
// X12, so that no input can write outside a table.
#define OFFSETS \
	VCVTPD2DQY Y1, X2; \
	VPMINUD X12, X2, X2; \
	VMOVQ   X2, BX; \
	VPEXTRQ $1, X2, R9; \
	MOVL BX, AX; \
	SHRQ $32, BX; \
	MOVL R9, R8; \
	SHRQ $32, R9

// ADDCELL adds y to the cell with this number.
#define ADDCELL(y, number) \
	SHLQ    $5, number; \
	VADDPD  (DI)(number*1), y, y; \
	VMOVUPD y, (DI)(number*1)

// func binAVX2(cells []Cell, x []float64, start, perStep float64)
TEXT ·binAVX2(SB), NOSPLIT, $0-64
	MOVQ cells_base+0(FP), DI
	MOVQ cells_len+8(FP), AX
	MOVQ x_base+24(FP), SI
	MOVQ x_len+32(FP), CX
	VBROADCASTSD start+48(FP), Y14
	VBROADCASTSD perStep+56(FP), Y13
	DECQ AX
	VMOVQ AX, X12
	VPBROADCASTD X12, X12
	MOVQ $0x3ff0000000000000, AX
	VMOVQ AX, X11
	VPBROADCASTQ X11, Y11
	VXORPD Y10, Y10, Y10

	PCALIGN $32

loop:
	VMOVUPD  (SI), Y0
	VSUBPD   Y14, Y0, Y0
	VMULPD   Y13, Y0, Y0
	VROUNDPD $8, Y0, Y1
	OFFSETS
	VSUBPD   Y1, Y0, Y0   // t
	VMULPD   Y0, Y0, Y1   // t²
	VUNPCKLPD Y0, Y11, Y2 // 1, t of values 0 and 2
	VUNPCKHPD Y0, Y11, Y3 // 1, t of values 1 and 3
	VUNPCKLPD Y10, Y1, Y4 // t², 0 of values 0 and 2
	VUNPCKHPD Y10, Y1, Y5 // t², 0 of values 1 and 3
	VINSERTF128 $1, X4, Y2, Y6
	VINSERTF128 $1, X5, Y3, Y7
	VPERM2F128 $0x31, Y4, Y2, Y8
	VPERM2F128 $0x31, Y5, Y3, Y9
	ADDCELL(Y6, AX)
	ADDCELL(Y7, BX)
	ADDCELL(Y8, R8)
	ADDCELL(Y9, R9)
	ADDQ $32, SI
	SUBQ $4, CX
	JGT  loop
	VZEROUPPER
	RET

// INCREMENT adds X9, which is 1, to the count with this number.
#define INCREMENT(number) \
	VADDSD (DI)(number*8), X9, X3; \
	VMOVSD X3, (DI)(number*8)

// func countAVX2(b *Bins, counts, x []float64)
TEXT ·countAVX2(SB), NOSPLIT, $0-56
	MOVQ b+0(FP), DX
	MOVQ counts_base+8(FP), DI
	MOVQ counts_len+16(FP), AX
	MOVQ x_base+32(FP), SI
	MOVQ x_len+40(FP), CX
	VBROADCASTSD (DX), Y14   // Origin
	VBROADCASTSD 8(DX), Y13  // PerWidth
	VBROADCASTSD 16(DX), Y11 // Fuzz
	VBROADCASTSD 24(DX), Y10 // First
	DECQ AX
	VMOVQ AX, X12
	VPBROADCASTD X12, X12
	MOVQ $0x3ff0000000000000, AX
	VMOVQ AX, X9
	VPCMPEQQ Y8, Y8, Y8
	VPSRLQ $1, Y8, Y8 // all but the sign
	VANDPD Y8, Y14, Y7

	PCALIGN $32

loop:
	VMOVUPD  (SI), Y0
	VANDPD   Y8, Y0, Y1
	VADDPD   Y7, Y1, Y1
	VMULPD   Y11, Y1, Y1
	VSUBPD   Y14, Y0, Y0
	VSUBPD   Y1, Y0, Y0
	VMULPD   Y13, Y0, Y0
	VROUNDPD $10, Y0, Y1
	VSUBPD   Y10, Y1, Y1
	OFFSETS
	INCREMENT(AX)
	INCREMENT(BX)
	INCREMENT(R8)
	INCREMENT(R9)
	ADDQ $32, SI
	SUBQ $4, CX
	JGT  loop
	VZEROUPPER
	RET

// func selectAVX2(dst, x []float64, lo, hi float64) int
TEXT ·selectAVX2(SB), NOSPLIT, $0-72
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), DX
	MOVQ x_base+24(FP), SI
	MOVQ x_len+32(FP), CX
	VBROADCASTSD lo+48(FP), Y14
	VBROADCASTSD hi+56(FP), Y13
	XORQ BX, BX

	PCALIGN $32

loop:
	VMOVUPD (SI), Y0
	VCMPPD  $13, Y14, Y0, Y1 // x >= lo
	VCMPPD  $1, Y13, Y0, Y2  // x < hi
	VANDPD  Y1, Y2, Y1
	VMOVMSKPD Y1, AX
	TESTL AX, AX
	JNZ   take

next:
	ADDQ $32, SI
	SUBQ $4, CX
	JGT  loop

done:
	MOVQ BX, ret+64(FP)
	VZEROUPPER
	RET

take:
	BSFL AX, R8
	MOVQ (SI)(R8*8), R8
	MOVQ R8, (DI)(BX*8)
	INCQ BX
	CMPQ BX, DX
	JEQ  done
	LEAL -1(AX), R8
	ANDL R8, AX
	JNZ  take
	JMP  next

#define LOGBINS(from) \
	VBROADCASTSD (from), Y14; \
	VPBROADCASTQ 8(from), Y13; \
	VPBROADCASTQ 16(from), Y12

// NUMBER sets Y0 to the buckets of the eight values at SI.
#define NUMBER \
	VADDPD  (SI), Y14, Y0; \
	VADDPD  32(SI), Y14, Y1; \
	VPSUBQ  Y13, Y0, Y0; \
	VPSUBQ  Y13, Y1, Y1; \
	VPSRLVQ Y12, Y0, Y0; \
	VPSRLVQ Y12, Y1, Y1; \
	VSHUFPS $0x88, Y1, Y0, Y0; \
	VPERMQ  $0xd8, Y0, Y0

// INCPAIR adds 1 to the two counts whose numbers are the halves of r.
#define INCPAIR(r) \
	MOVL r, AX; \
	SHRQ $32, r; \
	INCB (DI)(AX*1); \
	INCB (DI)(r*1)

// func countLogAVX2(b *LogBins, counts []uint8, x []float64)
TEXT ·countLogAVX2(SB), NOSPLIT, $0-56
	MOVQ b+0(FP), DX
	MOVQ counts_base+8(FP), DI
	MOVQ counts_len+16(FP), AX
	MOVQ x_base+32(FP), SI
	MOVQ x_len+40(FP), CX
	LOGBINS(DX)
	DECQ AX
	VMOVQ AX, X11
	VPBROADCASTD X11, Y11 // the last bucket

	PCALIGN $32

loop:
	NUMBER
	VPMINUD Y11, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VMOVQ   X0, R8
	VPEXTRQ $1, X0, R9
	VMOVQ   X1, R10
	VPEXTRQ $1, X1, R11
	INCPAIR(R8)
	INCPAIR(R9)
	INCPAIR(R10)
	INCPAIR(R11)
	ADDQ $64, SI
	SUBQ $8, CX
	JGT  loop
	VZEROUPPER
	RET

// MARK shifts into R8 whether the k-th bucket from R9 is wanted. Its number and
// that of its word are staged on the stack.
#define MARK(k) \
	MOVL (256+4*k)(R9), AX; \
	MOVL (4*k)(R9), R11; \
	MOVL (DX)(AX*4), AX; \
	BTL  R11, AX; \
	ADCQ R8, R8

// func filterAVX2(b *LogBins, dst, x []float64, wanted []uint32) int
//
// It marks 64 values in R8 before it copies any, which leaves few branches to
// mispredict. Plain loads are faster here than a gather.
TEXT ·filterAVX2(SB), NOSPLIT, $544-88
	MOVQ b+0(FP), DX
	MOVQ dst_base+8(FP), DI
	MOVQ x_base+32(FP), SI
	MOVQ x_len+40(FP), CX
	LOGBINS(DX)
	MOVQ wanted_base+56(FP), DX
	MOVQ wanted_len+64(FP), AX
	DECQ AX
	VMOVQ AX, X11
	VPBROADCASTD X11, Y11 // the last word
	LEAQ 31(SP), R12
	ANDQ $-32, R12
	LEAQ 256(R12), R13
	XORQ BX, BX

block:
	MOVQ SI, R10
	MOVQ R12, R9

	PCALIGN $32

stage:
	NUMBER
	VPSRLD  $5, Y0, Y1
	VPMINUD Y11, Y1, Y1
	VMOVDQU Y0, (R9)
	VMOVDQU Y1, 256(R9)
	ADDQ $64, SI
	ADDQ $32, R9
	CMPQ R9, R13
	JNE  stage

	PCALIGN $32

mark:
	SUBQ $32, R9
	MARK(7)
	MARK(6)
	MARK(5)
	MARK(4)
	MARK(3)
	MARK(2)
	MARK(1)
	MARK(0)
	CMPQ R9, R12
	JNE  mark
	TESTQ R8, R8
	JZ   next

copy:
	BSFQ R8, AX
	MOVQ (R10)(AX*8), AX
	MOVQ AX, (DI)(BX*8)
	INCQ BX
	LEAQ -1(R8), AX
	ANDQ AX, R8
	JNZ  copy

next:
	SUBQ $64, CX
	JGT  block
	MOVQ BX, ret+80(FP)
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
