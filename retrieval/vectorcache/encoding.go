package vectorcache

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"slices"
)

// wordSize is the bytes in one value, and in the checksum.
const wordSize = 4

// encode writes little-endian values and then a checksum of them and their
// key, because SQLite does not notice damage inside a row.
func encode(k key, vector []float32) []byte {
	blob := make([]byte, 0, wordSize*(len(vector)+1))
	for _, x := range vector {
		blob = binary.LittleEndian.AppendUint32(blob, math.Float32bits(x))
	}
	return binary.LittleEndian.AppendUint32(blob, checksum(k, blob))
}

// decode returns nil for a damaged blob.
func decode(k key, blob []byte) []float32 {
	end := len(blob) - wordSize
	if end <= 0 || end%wordSize != 0 || binary.LittleEndian.Uint32(blob[end:]) != checksum(k, blob[:end]) {
		return nil
	}
	vector := make([]float32, end/wordSize)
	for i := range vector {
		vector[i] = math.Float32frombits(binary.LittleEndian.Uint32(blob[wordSize*i:]))
	}
	return vector
}

func checksum(k key, values []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(k[:]), crc32.IEEETable, values)
}

// usable keeps an embedder's passing fault from being remembered for good.
func usable(vector []float32) bool {
	return len(vector) > 0 && !slices.ContainsFunc(vector, func(x float32) bool {
		return math.IsNaN(float64(x)) || math.IsInf(float64(x), 0)
	})
}
