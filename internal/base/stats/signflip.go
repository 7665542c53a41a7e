package stats

import (
	"math"
	"math/rand/v2"
	"slices"
)

const (
	// units is how many make a difference of 1. Sums of whole units tie exactly, where those of thirds as floats do not.
	// Every count of trials up to 22 divides it.
	units = 232_792_560 * 100
	// Past this many distinct sums, or steps in all, patterns of signs are sampled instead of counted.
	mostSums, mostSteps = 1 << 16, 1 << 25
	samples             = 19_999
)

func inUnits(difference float64) int64 {
	return int64(math.Round(difference * units))
}

// signFlipP is the chance of a total as far from 0 as that of differences, if each was as likely to have the other sign.
func signFlipP(differences []float64) float64 {
	var sizes []int64
	var gained, lost int64
	for _, d := range differences {
		switch size := inUnits(d); {
		case size > 0:
			sizes, gained = append(sizes, size), gained+size
		case size < 0:
			sizes, lost = append(sizes, -size), lost-size
		}
	}
	slices.Sort(sizes)
	// A pattern is as far out on one side when the sizes that go against that side add up to no more than they did.
	limit := min(gained, lost)
	tail, counted := countTail(sizes, limit)
	if !counted {
		tail = sampleTail(sizes, limit)
	}
	return min(2*tail, 1)
}

type sumChance struct {
	sum    int64
	chance float64
}

// countTail is the exact chance that a random subset of sizes adds up to limit or less, unless that is too much work.
func countTail(sizes []int64, limit int64) (tail float64, counted bool) {
	sums, spare := []sumChance{{0, 1}}, []sumChance(nil)
	steps := 0
	for _, size := range sizes {
		steps += len(sums)
		if len(sums) > mostSums || steps > mostSteps {
			return 0, false
		}
		sums, spare = withOrWithout(spare[:0], sums, size, limit), sums
	}
	for _, s := range sums {
		tail += s.chance
	}
	return tail, true
}

// withOrWithout appends to next, in order, each of the ordered sums as it is and with size added, up to limit.
func withOrWithout(next, sums []sumChance, size, limit int64) []sumChance {
	add := func(sum int64, chance float64) {
		if last := len(next) - 1; last >= 0 && next[last].sum == sum {
			next[last].chance += chance / 2
		} else if sum <= limit {
			next = append(next, sumChance{sum, chance / 2})
		}
	}
	with := 0
	for _, without := range sums {
		for ; sums[with].sum+size <= without.sum; with++ {
			add(sums[with].sum+size, sums[with].chance)
		}
		add(without.sum, without.chance)
	}
	for _, rest := range sums[with:] {
		add(rest.sum+size, rest.chance)
	}
	return next
}

// sampleTail estimates countTail's chance from a fixed seed. The observed pattern counts as a sample, which keeps the test valid.
func sampleTail(sizes []int64, limit int64) float64 {
	random := rand.NewPCG(1, 2)
	within := 1
	for range samples {
		var sum int64
		for chunk := range slices.Chunk(sizes, 64) {
			bits := random.Uint64()
			for i, size := range chunk {
				sum += size * int64(bits>>i&1)
			}
		}
		if sum <= limit {
			within++
		}
	}
	return float64(within) / (samples + 1)
}
