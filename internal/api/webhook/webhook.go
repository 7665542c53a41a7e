// Package webhook sends events that are signed as Standard Webhooks specifies.
package webhook

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
)

const (
	secretPrefix   = "whsec_"
	minKey, maxKey = 24, 64 // Bytes.
	patience       = 15 * time.Second
)

// ErrUnanswered marks a request that may have arrived.
var ErrUnanswered = errors.New("no answer came")

// Dial opens a connection. nil is the system's way, with the environment's proxy.
type Dial func(ctx context.Context, network, address string) (net.Conn, error)

// Endpoint is where events go. Both fields are secrets.
type Endpoint struct {
	URL    string `json:"url"`
	Secret string `json:"secret"`
}

// Event is a request's body.
type Event struct {
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      any       `json:"data"`
}

// Origin checks a URL, and returns the part of it that may be shown.
func Origin(address string) (string, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "https" && parsed.Scheme != "http" || parsed.Hostname() == "" || parsed.User != nil {
		return "", exitcode.New(exitcode.Validation, "invalid_address", "A webhook's address must be an http or https URL, with no user name or password.").
			WithHint("Write it as https://HOST/PATH.")
	}
	return parsed.Scheme + "://" + strings.ToLower(parsed.Host), nil
}

// NewSecret generates a signing secret.
func NewSecret() string {
	key := make([]byte, sha256.Size)
	_, _ = rand.Read(key) // It never fails.
	return secretPrefix + base64.StdEncoding.EncodeToString(key)
}

// Key decodes a signing secret.
func Key(secret string) ([]byte, error) {
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, secretPrefix))
	if err != nil || len(key) < minKey || len(key) > maxKey {
		return nil, exitcode.New(exitcode.Validation, "invalid_signing_secret", "A signing secret is %s and then %d to %d bytes in base64.", secretPrefix, minKey, maxKey).
			WithHint(`echo "%s$(openssl rand -base64 32)" makes one.`, secretPrefix)
	}
	return key, nil
}

func sign(key []byte, id, timestamp string, body []byte) string {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(id + "." + timestamp + "."))
	mac.Write(body)
	return "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// Send posts an event once. No error holds the URL's path or query, or anything that the receiver wrote.
func (e Endpoint) Send(ctx context.Context, dial Dial, kind string, data any) error {
	key, err := Key(e.Secret)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	now := time.Now().UTC()
	id, timestamp, body := "msg_"+uuid.NewString(), strconv.FormatInt(now.Unix(), 10), jsontext.Of(Event{kind, now, data})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.URL, bytes.NewReader(body))
	if err != nil {
		return errors.New("its URL is invalid")
	}
	request.GetBody = nil // So the transport cannot send it again.
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Webhook-Id", id)
	request.Header.Set("Webhook-Timestamp", timestamp)
	request.Header.Set("Webhook-Signature", sign(key, id, timestamp, body))
	transport := &http.Transport{DialContext: dial, DisableKeepAlives: true}
	if dial == nil {
		transport.Proxy = http.ProxyFromEnvironment
	}
	// A transport, unlike a client, follows no redirect and keeps the URL out of its errors.
	response, err := transport.RoundTrip(request)
	if err != nil && connected.Load() {
		return ErrUnanswered
	} else if err != nil {
		return fmt.Errorf("it could not be reached: %w", err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("it answered with status %d", response.StatusCode)
	}
	return nil
}
