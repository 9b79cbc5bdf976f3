//go:build gc && !purego && !race

#include "go_asm.h"
#include "textflag.h"

// Here the slots form buckets of sixteen, a cache line each. A bucket fills from
// the front, and a full one overflows into the next.
//
// Both functions keep: SI hashes, DI slots, R8 the shift from a hash to a bucket,
// R9 the mask of a slot's number, Y15 zero.

// How many keys ahead a bucket is fetched, and the stored keys that it points to.
#define FAR 80
#define NEAR 32

// HOME turns the hash in r into the byte offset of its bucket.
#define HOME(r) \
	SHRXQ R8, r, r; \
	SHLQ  $6, r

// ONWARD moves r on to the next bucket.
#define ONWARD(r) \
	SHRQ $2, r; \
	ADDQ $16, r; \
	ANDQ R9, r; \
	SHLQ $2, r

// LOAD reads the bucket at offset r.
#define LOAD(r) \
	VMOVDQU (DI)(r*1), Y0; \
	VMOVDQU 32(DI)(r*1), Y1

// BITS sets two bits of r for each slot whose lane is set in Y2 and Y3.
#define BITS(r) \
	VPACKSSDW Y3, Y2, Y2; \
	VPERMQ    $0xd8, Y2, Y2; \
	VPMOVMSKB Y2, r

// EMPTY marks in r the empty slots of the loaded bucket.
#define EMPTY(r) \
	VPCMPEQD Y0, Y15, Y2; \
	VPCMPEQD Y1, Y15, Y3; \
	BITS(r)

// ALIKE marks in r, by the lower bit, the slots that are not in empty and whose
// hash bits are those of Y4. Y14 holds the mask of those bits.
#define ALIKE(empty, r) \
	VPXOR    Y0, Y4, Y2; \
	VPXOR    Y1, Y4, Y3; \
	VPAND    Y2, Y14, Y2; \
	VPAND    Y3, Y14, Y3; \
	VPCMPEQD Y2, Y15, Y2; \
	VPCMPEQD Y3, Y15, Y3; \
	BITS(r); \
	ANDNL    r, empty, r; \
	ANDL     $0x55555555, r

// SETUP reads the Index at x, with its shift in R8.
#define SETUP(x) \
	MOVQ  Index_Slots(x), DI; \
	MOVQ  (Index_Slots+8)(x), R9; \
	DECQ  R9; \
	ADDQ  $4, R8; \
	VPXOR Y15, Y15, Y15

// func lookVector(x *Index, q *Query, shift uint, next, room int) (added int)
//
// R10 the position in q, R11 the stored keys, R12 the bytes in a key.
TEXT ·lookVector(SB), NOSPLIT, $48-48
	MOVQ x+0(FP), AX
	MOVQ shift+16(FP), R8
	SETUP(AX)
	MOVQ Index_Keys(AX), R11
	MOVQ Index_Width(AX), R12
	SHLQ $3, R12
	MOVQ q+8(FP), AX
	MOVQ Query_Hashes(AX), SI
	MOVQ (Query_Hashes+8)(AX), BX
	MOVQ BX, n-8(SP)
	MOVQ Query_Keys(AX), R13 // the key at R10
	MOVQ Query_Numbers(AX), BX
	MOVQ BX, numbers-16(SP)
	MOVQ Query_Added(AX), BX
	MOVQ BX, list-24(SP)
	MOVQ $0, added+40(FP)
	MOVL R9, AX
	NOTL AX
	VMOVD AX, X14
	VPBROADCASTD X14, Y14
	MOVQ $-FAR, R10

far:
	LEAQ FAR(R10), AX
	CMPQ AX, n-8(SP)
	JAE  near
	MOVQ (SI)(AX*8), AX
	HOME(AX)
	PREFETCHT0 (DI)(AX*1)

near:
	LEAQ NEAR(R10), AX
	CMPQ AX, n-8(SP)
	JAE  here
	VPBROADCASTD (SI)(AX*8), Y4
	MOVQ (SI)(AX*8), AX
	HOME(AX)
	LOAD(AX)
	EMPTY(DX)
	ALIKE(DX, BX)
	LEAQ (DI)(AX*1), R14
	LEAQ 64(R14), AX
	TESTL DX, DX
	CMOVQNE R14, AX
	PREFETCHT0 (AX)

fetch:
	// With no slot alike this fetches the first key, which saves a branch.
	TZCNTL BX, CX
	ANDL  $30, CX
	MOVL  (R14)(CX*2), CX
	ANDL  R9, CX
	TESTL BX, BX
	CMOVLEQ BX, CX
	IMULQ R12, CX
	PREFETCHT0 -8(R11)(CX*1)
	BLSRL BX, BX
	JNE   fetch

here:
	TESTQ R10, R10
	JMI   skip
	VPBROADCASTD (SI)(R10*8), Y4
	MOVQ  (SI)(R10*8), AX
	HOME(AX)

bucket:
	LOAD(AX)
	EMPTY(DX)
	ALIKE(DX, BX)
	JEQ missing

candidate:
	TZCNTL BX, CX
	ADDQ  DI, AX
	MOVL  (AX)(CX*2), CX
	SUBQ  DI, AX
	ANDL  R9, CX
	DECL  CX
	MOVQ  CX, R14
	IMULQ R12, R14
	ADDQ  R11, R14
	MOVQ  CX, number-32(SP)
	MOVQ  R12, R15

compare:
	MOVQ -8(R13)(R15*1), CX
	CMPQ CX, -8(R14)(R15*1)
	JNE  other
	SUBQ $8, R15
	JNE  compare
	MOVQ number-32(SP), CX

answer:
	MOVQ numbers-16(SP), AX
	MOVL CX, (AX)(R10*4)
	ADDQ R12, R13

skip:
	INCQ R10
	CMPQ R10, n-8(SP)
	JLT  far
	VZEROUPPER
	RET

other:
	BLSRL BX, BX
	JNE   candidate

missing:
	TESTL DX, DX
	JEQ   full
	MOVL  $-1, CX
	MOVQ  added+40(FP), BX
	CMPQ  BX, room+32(FP)
	JGE   answer
	MOVQ  list-24(SP), CX
	MOVL  R10, (CX)(BX*4)
	LEAQ  1(BX), CX
	MOVQ  CX, added+40(FP)
	MOVQ  next+24(FP), CX
	ADDQ  BX, CX
	MOVQ  CX, R14
	IMULQ R12, R14
	ADDQ  R11, R14
	MOVQ  R12, R15

store:
	MOVQ -8(R13)(R15*1), BX
	MOVQ BX, -8(R14)(R15*1)
	SUBQ $8, R15
	JNE  store

	// The slot is written after the key, and other cores see stores in order.
	ANDNL  (SI)(R10*8), R9, BX
	LEAL   1(BX)(CX*1), BX
	TZCNTL DX, DX
	ADDQ   DI, AX
	MOVL   BX, (AX)(DX*2)
	JMP    answer

full:
	ONWARD(AX)
	JMP bucket

// func enterVector(x *Index, hashes []uint64, shift uint, first int)
//
// R10 the position in hashes, R11 their number, R12 first plus one.
TEXT ·enterVector(SB), NOSPLIT, $0-48
	MOVQ x+0(FP), AX
	MOVQ shift+32(FP), R8
	SETUP(AX)
	MOVQ hashes_base+8(FP), SI
	MOVQ hashes_len+16(FP), R11
	MOVQ first+40(FP), R12
	INCQ R12
	MOVQ $-FAR, R10

far:
	LEAQ FAR(R10), AX
	CMPQ AX, R11
	JAE  here
	MOVQ (SI)(AX*8), AX
	HOME(AX)
	PREFETCHT0 (DI)(AX*1)

here:
	TESTQ R10, R10
	JMI   skip
	MOVQ  (SI)(R10*8), CX
	ANDNL CX, R9, BX
	ADDL  R12, BX
	ADDL  R10, BX
	HOME(CX)

bucket:
	LOAD(CX)
	EMPTY(DX)
	TZCNTL DX, DX
	JCS    full
	LEAQ   (CX)(DX*2), DX
	XORL   AX, AX
	LOCK
	CMPXCHGL BX, (DI)(DX*1)
	JNE    bucket

skip:
	INCQ R10
	CMPQ R10, R11
	JLT  far
	VZEROUPPER
	RET

full:
	ONWARD(CX)
	JMP bucket
