package webhook

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

func TestSignMatchesTheSpecificationsVector(t *testing.T) {
	key, err := Key("MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw")
	if got := sign(key, "msg_p5jXN8AQM9LWM0D4loKWxJek", "1614265330", []byte(`{"test": 2432232314}`)); err != nil || got != "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestSendPostsOnce(t *testing.T) {
	secret := NewSecret()
	key, _ := Key(secret)
	for want, answer := range map[string]http.HandlerFunc{
		"":           func(http.ResponseWriter, *http.Request) {},
		"status 307": func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/", http.StatusTemporaryRedirect) },
		"no answer":  func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		var requests atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			requests.Add(1)
			if body, _ := io.ReadAll(r.Body); r.Header.Get("Webhook-Signature") != sign(key, r.Header.Get("Webhook-Id"), r.Header.Get("Webhook-Timestamp"), body) {
				t.Error("the signature does not match")
			}
			answer(w, r)
		}))
		err := Endpoint{server.URL + "/private", secret}.Send(t.Context(), nil, "test", 1)
		server.Close()
		if requests.Load() != 1 || (err == nil) != (want == "") || errors.Is(err, ErrUnanswered) != (want == "no answer") ||
			err != nil && (!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "private")) {
			t.Errorf("%q: %d requests, %v", want, requests.Load(), err)
		}
	}
}
