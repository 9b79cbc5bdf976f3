//go:build gc && !purego && !race

#include "go_asm.h"
#include "textflag.h"

// TURN loads the four words at SI into y, masked and rotated, and moves SI on.
#define TURN(y) \
	VPAND   (SI), Y8, y; \
	VPSRLVQ Y10, y, Y4; \
	VPSLLVQ Y9, y, y; \
	VPOR    Y4, y, y; \
	ADDQ    R9, SI

// JOIN leaves in each half of a the union of that half, and then of b's.
#define JOIN(a, b) \
	VPUNPCKLQDQ b, a, Y4; \
	VPUNPCKHQDQ b, a, a; \
	VPOR        Y4, a, a

// SPILL adds the two words of x to two rows at DI, and moves DI on.
#define SPILL(x) \
	VMOVQ   x, AX; \
	VPEXTRQ $1, x, BX; \
	ORQ     AX, (DI); \
	ORQ     BX, (DI)(R8*1); \
	LEAQ    (DI)(R8*2), DI

// func foldVector(dst *uint64, dstStep int, src *uint64, srcStep, fours int, f *Fold)
TEXT ·foldVector(SB), NOSPLIT, $0-48
	MOVQ    dst+0(FP), DI
	MOVQ    dstStep+8(FP), R8
	MOVQ    src+16(FP), SI
	MOVQ    srcStep+24(FP), R9
	MOVQ    fours+32(FP), CX
	MOVQ    f+40(FP), AX
	SHLQ    $3, R8
	SHLQ    $3, R9
	VMOVDQU Fold_Masks(AX), Y8
	VMOVDQU Fold_Turns(AX), Y9
	MOVQ    $64, AX
	VMOVQ   AX, X10
	VPBROADCASTQ X10, Y10
	VPSUBQ  Y9, Y10, Y10

rows:
	TURN(Y0)
	TURN(Y1)
	TURN(Y2)
	TURN(Y3)
	JOIN(Y0, Y1)
	JOIN(Y2, Y3)
	VEXTRACTI128 $1, Y0, X1
	VEXTRACTI128 $1, Y2, X3
	VPOR X1, X0, X0
	VPOR X3, X2, X2
	SPILL(X0)
	SPILL(X2)
	DECQ CX
	JNE  rows
	VZEROUPPER
	RET
