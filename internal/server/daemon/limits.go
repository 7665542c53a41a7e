package daemon

import (
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"fruxon/internal/exitcode"
)

const (
	burstSeconds = 5
	sweepEvery   = time.Minute
	// keyMemory is how long an unused key stays known.
	keyMemory = 24 * time.Hour
)

type keyDigest [sha256.Size]byte

type keyAllowance struct {
	*rate.Limiter
	used time.Time
}

// rateLimits gives an allowance to each address, and to each key that has been
// accepted. Until then a key draws on its address, so made-up keys gain nothing.
type rateLimits struct {
	perSecond int
	valid     func(ctx context.Context, token string) bool
	mutex     sync.Mutex
	keys      map[keyDigest]*keyAllowance
	addresses map[netip.Prefix]*rate.Limiter
	swept     time.Time
}

func newRateLimits(perSecond int, valid func(ctx context.Context, token string) bool) *rateLimits {
	const unreachable = 100_000_000 // Keeps the burst from overflowing.
	return &rateLimits{perSecond: min(perSecond, unreachable), valid: valid, keys: map[keyDigest]*keyAllowance{}, addresses: map[netip.Prefix]*rate.Limiter{}}
}

// before refuses the requests that are over their allowance.
func (l *rateLimits) before(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		scheme, token, _ := strings.Cut(request.Header.Get("Authorization"), " ")
		if token = strings.TrimSpace(token); !strings.EqualFold(scheme, "Bearer") {
			token = ""
		}
		key := keyDigest(sha256.Sum256([]byte(token)))
		allowed, known := l.allow(key, networkOf(request.RemoteAddr), time.Now())
		if !allowed {
			w.Header().Set("Retry-After", "1") // The lowest rate is one a second.
			refuse(w, request, http.StatusTooManyRequests, exitcode.New(exitcode.Server, "rate_limited",
				"This server takes %d requests a second from one caller.", l.perSecond).
				WithHint("Wait a second, and try again.").AsRetryable())
			return
		}
		if !known && token != "" && l.valid(request.Context(), token) {
			l.remember(key)
		}
		next.ServeHTTP(w, request)
	})
}

func (l *rateLimits) remember(key keyDigest) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.keys[key] == nil {
		l.keys[key] = &keyAllowance{l.newAllowance(), time.Now()}
	}
}

func (l *rateLimits) newAllowance() *rate.Limiter {
	return rate.NewLimiter(rate.Limit(l.perSecond), burstSeconds*l.perSecond)
}

func (l *rateLimits) allow(key keyDigest, from netip.Prefix, now time.Time) (allowed, known bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if now.Sub(l.swept) > sweepEvery {
		l.swept = now
		maps.DeleteFunc(l.keys, func(_ keyDigest, own *keyAllowance) bool { return now.Sub(own.used) > keyMemory })
		maps.DeleteFunc(l.addresses, func(_ netip.Prefix, left *rate.Limiter) bool { return left.TokensAt(now) >= float64(left.Burst()) })
	}
	if own := l.keys[key]; own != nil {
		own.used = now
		return own.AllowN(now, 1), true
	}
	if l.addresses[from] == nil {
		l.addresses[from] = l.newAllowance()
	}
	return l.addresses[from].AllowN(now, 1), false
}

// networkOf counts an IPv6 /64 as one caller, since one machine may hold all of it.
func networkOf(remote string) netip.Prefix {
	peer, _ := netip.ParseAddrPort(remote) // Whatever does not parse shares one allowance.
	address := peer.Addr().Unmap()
	network, _ := address.Prefix(min(address.BitLen(), 64))
	return network
}

func limitBody(most int, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.ContentLength > int64(most) {
			refuse(w, request, http.StatusRequestEntityTooLarge, tooLarge(int64(most)))
			return
		}
		limited := *request
		limited.Body = explainedBody{http.MaxBytesReader(w, request.Body, int64(most))}
		next.ServeHTTP(w, &limited)
	})
}

func tooLarge(most int64) *exitcode.Error {
	return exitcode.New(exitcode.Validation, "request_too_large", "The request is larger than this server's limit of %d bytes.", most).WithHint("Send less.")
}

// explainedBody names the limit that a body of undeclared length ran into.
type explainedBody struct{ io.ReadCloser }

func (b explainedBody) Read(into []byte) (int, error) {
	n, err := b.ReadCloser.Read(into)
	if over, is := errors.AsType[*http.MaxBytesError](err); is {
		return n, tooLarge(over.Limit)
	}
	return n, err
}
