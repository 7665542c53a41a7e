//go:build !unix

package main

import (
	"math"
	"os"
)

// peakMB is unknown here, and so is printed as NaN.
func peakMB(*os.ProcessState) float64 { return math.NaN() }
