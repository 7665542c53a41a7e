package daemon

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestRateIsPerKeyAndPerAddress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limits := newRateLimits(1, func(_ context.Context, token string) bool { return strings.HasPrefix(token, "good") })
		handler := limits.before(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
		expect := func(want int, from string, token func(int) string, tries int) {
			t.Helper()
			passed := 0
			for i := range tries {
				request, answer := httptest.NewRequest(http.MethodGet, "/", nil), httptest.NewRecorder()
				request.RemoteAddr = fmt.Sprintf("%s:%d", from, 1000+i)
				request.Header.Set("Authorization", "Bearer "+token(i))
				handler.ServeHTTP(answer, request)
				if answer.Code == http.StatusOK {
					passed++
				} else if answer.Code != http.StatusTooManyRequests || answer.Header().Get("Retry-After") != "1" {
					t.Errorf("refused with %d %v", answer.Code, answer.Header())
				}
			}
			if passed != want {
				t.Errorf("%d of %d passed, want %d", passed, tries, want)
			}
		}
		always := func(token string) func(int) string { return func(int) string { return token } }
		madeUp := func(i int) string { return fmt.Sprint("made-up-", i) }
		expect(1+burstSeconds, "127.0.0.1", always("good-ann"), 20)
		expect(1, "127.0.0.1", always("good-bob"), 1)
		expect(burstSeconds-2, "127.0.0.1", madeUp, 20)
		expect(burstSeconds, "127.0.0.1", always("good-bob"), 20)
		expect(0, "127.0.0.2", always("good-ann"), 1)
		expect(burstSeconds, "127.0.0.2", always(""), 20)
		time.Sleep(time.Second)
		expect(1, "127.0.0.1", always("good-ann"), 20)
		time.Sleep(2 * keyMemory)
		expect(1, "127.0.0.3", always(""), 1)
		if len(limits.keys) != 0 || len(limits.addresses) != 1 {
			t.Errorf("%d keys and %d addresses are still held", len(limits.keys), len(limits.addresses))
		}
	})
}
