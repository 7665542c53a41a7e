package stats

// Percentile takes the nearest rank among values that are sorted, of which there must be some.
func Percentile(sorted []int64, percent int) int64 { return sorted[(len(sorted)*percent+99)/100-1] }
