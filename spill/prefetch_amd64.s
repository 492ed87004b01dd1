#include "textflag.h"

// func prefetch(at unsafe.Pointer, offset uintptr)
TEXT ·prefetch(SB), NOSPLIT, $0-16
	MOVQ       at+0(FP), AX
	MOVQ       offset+8(FP), CX
	PREFETCHT0 (AX)
	PREFETCHT0 (AX)(CX*1)
	SHRQ       $1, CX
	PREFETCHT0 (AX)(CX*1)
	RET

// func prefetchEach(array unsafe.Pointer, indexes []uint32, elementSize, offset uintptr)
TEXT ·prefetchEach(SB), NOSPLIT, $0-48
	MOVQ array+0(FP), AX
	MOVQ indexes_base+8(FP), SI
	MOVQ indexes_len+16(FP), CX
	MOVQ elementSize+32(FP), DX
	MOVQ offset+40(FP), DI
	ADDQ AX, DI

loop:
	DECQ       CX
	JLT        done
	MOVL       (SI), BX
	IMULQ      DX, BX
	PREFETCHT0 (AX)(BX*1)
	PREFETCHT0 (DI)(BX*1)
	ADDQ       $4, SI
	JMP        loop

done:
	RET
