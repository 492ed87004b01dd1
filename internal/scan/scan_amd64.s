#include "textflag.h"

// JOIN_BITS gives a bit for each byte of two vectors.
#define JOIN_BITS(low, high, to) \
	VPMOVMSKB low, to  \
	VPMOVMSKB high, BX \
	SHLQ      $32, BX  \
	ORQ       BX, to

// Each separator stands at the index of its low four bits. No byte below 0x80
// equals the others, and one above looks up zero.
DATA separators<>+0(SB)/8, $0x8080808080808020
DATA separators<>+8(SB)/8, $0x80800d0c800a0980
GLOBL separators<>(SB), RODATA|NOPTR, $16

// func separators64(text *byte) uint64
TEXT ·separators64(SB), NOSPLIT, $0-16
	MOVQ           text+0(FP), SI
	VBROADCASTI128 separators<>(SB), Y4
	VPSHUFB        (SI), Y4, Y0
	VPSHUFB        32(SI), Y4, Y1
	VPCMPEQB       (SI), Y0, Y0
	VPCMPEQB       32(SI), Y1, Y1
	JOIN_BITS(Y0, Y1, AX)
	MOVQ           AX, ret+8(FP)
	VZEROUPPER
	RET

#define CANDIDATES(offset, to) \
	VPCMPEQB offset(SI)(DX*1), Y4, to     \
	VPCMPEQB (offset+1)(SI)(DX*1), Y5, Y7 \
	VPCMPEQB offset(DI)(DX*1), Y6, Y8     \
	VPAND    Y7, to, to                   \
	VPAND    Y8, to, to

// func firstCandidate(text *byte, places int, needle *byte, last int) int
TEXT ·firstCandidate(SB), NOSPLIT, $0-40
	MOVQ         text+0(FP), SI
	MOVQ         places+8(FP), CX
	MOVQ         needle+16(FP), AX
	MOVQ         last+24(FP), DI
	VPBROADCASTB (AX), Y4
	VPBROADCASTB 1(AX), Y5
	VPBROADCASTB (AX)(DI*1), Y6
	ADDQ         SI, DI
	XORQ         DX, DX

block:
	CANDIDATES(0, Y0)
	CANDIDATES(32, Y1)
	CANDIDATES(64, Y2)
	CANDIDATES(96, Y3)
	VPOR   Y0, Y1, Y7
	VPOR   Y2, Y3, Y8
	VPOR   Y7, Y8, Y7
	VPTEST Y7, Y7
	JNE    found
	ADDQ   $128, DX
	CMPQ   DX, CX
	JLT    block
	JMP    done

found:
	JOIN_BITS(Y0, Y1, AX)
	JNE  first
	ADDQ $64, DX
	JOIN_BITS(Y2, Y3, AX)

first:
	TZCNTQ AX, AX
	ADDQ   AX, DX

done:
	MOVQ DX, ret+32(FP)
	VZEROUPPER
	RET

// NOTE writes the place of the lowest bit of AX and clears it. With no bit left
// it writes rubbish and does not count it. TZCNT is faster than BSF on AMD, and
// runs as BSF where it is unknown.
#define NOTE \
	TZCNTQ AX, BX         \
	ADDL   DX, BX         \
	MOVW   BX, (DI)(R8*2) \
	MOVQ   AX, BX         \
	SUBQ   $1, BX         \
	SBBQ   $-1, R8        \
	ANDQ   BX, AX

// func find64(text []byte, c byte, to *Places) int
TEXT ·find64(SB), NOSPLIT, $0-48
	MOVQ         text_base+0(FP), SI
	MOVQ         text_len+8(FP), CX
	MOVQ         to+32(FP), DI
	MOVBLZX      c+24(FP), AX
	VMOVD        AX, X4
	VPBROADCASTB X4, Y4
	XORQ         DX, DX
	XORQ         R8, R8

block:
	CMPQ     DX, CX
	JGE      done
	VPCMPEQB (SI)(DX*1), Y4, Y0
	VPCMPEQB 32(SI)(DX*1), Y4, Y1
	JOIN_BITS(Y0, Y1, AX)

places:
	NOTE
	NOTE
	JNE  places
	ADDQ $64, DX
	JMP  block

done:
	MOVQ R8, ret+40(FP)
	VZEROUPPER
	RET
