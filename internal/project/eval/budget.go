package eval

// budget shares a cap among the trials that run at once. Each gets an allowance, and together these never exceed what is left.
type budget struct {
	limit    float64 // 0 is none.
	spent    float64
	promised float64         // To the trials that are running.
	dearest  map[int]float64 // The most that a trial has cost, for each variant that has had one.
}

// headroom is how many times the dearest trial so far an allowance must be, for a trial to run beside others.
const headroom = 2

func (b *budget) exhausted() bool { return b.limit > 0 && b.spent >= b.limit }

// allow gives a trial its allowance, or says that it must wait for others to end. free is how many more may run now.
func (b *budget) allow(variant, running, free int, alone bool) (allowance float64, now bool) {
	if b.limit == 0 {
		return 0, true
	}
	left := b.limit - b.spent - b.promised
	dearest, known := b.dearest[variant]
	allowance = max(left/float64(free), headroom*dearest)
	if alone || !known || allowance > left || left <= 0 {
		if running > 0 {
			return 0, false
		}
		allowance = b.limit - b.spent
	}
	b.promised += allowance
	return allowance, true
}

func (b *budget) settle(variant int, allowance, cost float64, ran bool) {
	b.promised, b.spent = b.promised-allowance, b.spent+cost
	if ran || cost > 0 {
		b.dearest[variant] = max(b.dearest[variant], cost)
	}
}
