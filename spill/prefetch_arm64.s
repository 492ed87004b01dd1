#include "textflag.h"

// func prefetch(at unsafe.Pointer, offset uintptr)
TEXT ·prefetch(SB), NOSPLIT, $0-16
	MOVD at+0(FP), R0
	MOVD offset+8(FP), R1
	PRFM (R0), PLDL1KEEP
	ADD  R1>>1, R0, R2
	PRFM (R2), PLDL1KEEP
	ADD  R1, R0
	PRFM (R0), PLDL1KEEP
	RET

// func prefetchEach(array unsafe.Pointer, indexes []uint32, elementSize, offset uintptr)
TEXT ·prefetchEach(SB), NOSPLIT, $0-48
	MOVD array+0(FP), R0
	MOVD indexes_base+8(FP), R1
	MOVD indexes_len+16(FP), R2
	MOVD elementSize+32(FP), R3
	MOVD offset+40(FP), R4

loop:
	CBZ     R2, done
	MOVWU.P 4(R1), R5
	MUL     R3, R5
	ADD     R0, R5
	PRFM    (R5), PLDL1KEEP
	ADD     R4, R5
	PRFM    (R5), PLDL1KEEP
	SUB     $1, R2
	B       loop

done:
	RET
