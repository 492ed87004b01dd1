#include "textflag.h"

// ADD takes a word of each of four chunks into its sum.
#define ADD(offset) \
	CRC32Q offset(SI), R8        \
	CRC32Q offset(SI)(DX*1), R9  \
	CRC32Q offset(SI)(DX*2), R10 \
	CRC32Q offset(SI)(BX*1), R11

#define STORE(sum, offset) \
	NOTL   sum \
	BSWAPL sum \
	MOVL   sum, offset(DI)

// func sumChunks(sums, data *byte, chunks, chunkSize int)
TEXT ·sumChunks(SB), NOSPLIT, $0-32
	MOVQ sums+0(FP), DI
	MOVQ data+8(FP), SI
	MOVQ chunks+16(FP), CX
	MOVQ chunkSize+24(FP), DX
	LEAQ (DX)(DX*2), BX

chunks:
	MOVL $-1, R8
	MOVL R8, R9
	MOVL R8, R10
	MOVL R8, R11
	LEAQ (SI)(DX*1), AX
	LEAQ (SI)(DX*4), R12

words:
	ADD(0)
	ADD(8)
	PREFETCHT0 (R12) // the next four chunks
	ADDQ       $64, R12
	ADDQ       $16, SI
	CMPQ       SI, AX
	JNE        words

	STORE(R8, 0)
	STORE(R9, 4)
	STORE(R10, 8)
	STORE(R11, 12)
	ADDQ $16, DI
	ADDQ BX, SI
	SUBQ $4, CX
	JNE  chunks
	RET
