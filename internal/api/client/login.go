package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
)

// LoginRequest adds the id by which the hosted service knows a machine again.
type LoginRequest struct {
	api.LoginRequest
	DeviceID string `json:"deviceId"`
}

// IssuedKey is the key of one approved workspace.
type IssuedKey struct {
	Token      string `json:"apiKey"`
	TenantID   string `json:"tenantId"`
	TenantSlug string `json:"tenantSlug"`
	BaseURL    string `json:"apiBase"`
	CellID     string `json:"cellId"`
}

// Workspace is the name under which the key is used.
func (k IssuedKey) Workspace() string { return cmp.Or(k.TenantSlug, k.TenantID) }

// StartLogin begins a browser login.
func (c *Client) StartLogin(ctx context.Context, request LoginRequest) (api.PendingLogin, error) {
	pending := api.PendingLogin{ExpiresInSeconds: 600, PollIntervalSeconds: 2}
	_, err := c.callLogin(ctx, http.MethodPost, api.LoginPath, jsontext.Of(request), &pending)
	if err == nil && (pending.DeviceCode == "" || pending.UserCode == "") {
		err = c.unexpected(errors.New("the login has no code"))
	}
	return pending, err
}

// AwaitLogin polls until the login is approved, and returns a key for each
// workspace. A passing fault does not end the wait.
func (c *Client) AwaitLogin(ctx context.Context, pending api.PendingLogin) ([]IssuedKey, error) {
	const maxFaults, longestWaitSeconds = 5, 3600
	deadline := time.Now().Add(time.Duration(min(pending.ExpiresInSeconds, longestWaitSeconds)) * time.Second)
	interval := time.Duration(min(max(pending.PollIntervalSeconds, 1), 60)) * time.Second
	for faults := 0; ; {
		var approval struct {
			IssuedKey
			Workspaces []IssuedKey `json:"workspaces"`
		}
		status, err := c.callLogin(ctx, http.MethodGet, api.LoginPath+"/"+url.PathEscape(pending.DeviceCode), nil, &approval)
		passing := status == 0 || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
		switch {
		case status == http.StatusGone, status == http.StatusAccepted && time.Now().After(deadline):
			return nil, exitcode.New(exitcode.Validation, api.ReasonLoginExpired, "The login was refused, or was not approved in time.").
				WithHint("Run fruxon login again.")
		case status == http.StatusAccepted:
			faults = 0
		case passing && faults < maxFaults:
			faults++
		case err != nil:
			return nil, err
		case len(approval.Workspaces) > 0:
			return approval.Workspaces, nil
		case approval.Token == "":
			return nil, c.unexpected(errors.New("the approval has no key"))
		default:
			return []IssuedKey{approval.IssuedKey}, nil
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(interval):
		}
	}
}

// callLogin calls a route that is outside any workspace and takes no key. The status is 0 if there was no answer.
func (c *Client) callLogin(ctx context.Context, method, path string, body []byte, result any) (status int, err error) {
	const answerLimit, maxBytes = 30 * time.Second, 1 << 20
	limited, cancel := context.WithTimeout(ctx, answerLimit)
	defer cancel()
	request, err := http.NewRequestWithContext(limited, method, c.baseURL+path, bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Accept", "application/json")
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := c.transport.RoundTrip(request)
	if err != nil && ctx.Err() != nil {
		return 0, context.Cause(ctx)
	} else if err != nil {
		return 0, exitcode.New(exitcode.Network, "unreachable", "Cannot reach %s: %v.", c.baseURL, err).
			WithHint("Check the base URL and the network.").AsRetryable()
	}
	defer response.Body.Close()
	switch status = response.StatusCode; {
	case status/100 != 2:
		return status, c.refusal(status, response.Body)
	case status == http.StatusAccepted:
		return status, nil
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, maxBytes)).Decode(result); err != nil {
		return status, c.unexpected(err)
	}
	return status, nil
}
