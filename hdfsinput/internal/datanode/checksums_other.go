//go:build !amd64

package datanode

func appendInterleaved(sums, data []byte, _ int) (appended, rest []byte) { return sums, data }
