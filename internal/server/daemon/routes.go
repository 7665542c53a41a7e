package daemon

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"strings"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/server"
	"fruxon/schemas"
)

const (
	readyLimit = 2 * time.Second
	// maxWebhookBytes is small, as a payload is read before its key is checked.
	maxWebhookBytes = 1 << 20
	// maxBodyBytes is what the routes themselves take.
	maxBodyBytes  = 64 << 20
	maxDeliveryID = 255
)

// handler is every route, inside the limits and the log.
func (p *process) handler() http.Handler {
	limits := newRateLimits(p.settings.Rate, func(ctx context.Context, token string) bool {
		_, err := p.store.keys().Authenticate(ctx, token)
		return err == nil
	})
	routes := server.Public(server.New(p.settings.Version, p.app), p.store.keys(), p.store.nameOf)
	limited := limits.before(limitBody(min(p.settings.MaxBody, maxBodyBytes), p.besideAPI(routes)))
	return logged(p.settings.Logger, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set(api.EngineHeader, p.settings.Version)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		reads := request.Method == http.MethodGet || request.Method == http.MethodHead
		if !reads {
			defer p.work.begin()()
		}
		// A probe that was refused for its rate would take a busy server out of service.
		switch {
		case reads && request.URL.Path == "/healthz":
			answer(w, http.StatusOK, health{"ok"})
		case reads && request.URL.Path == "/readyz":
			p.ready(w, request)
		default:
			limited.ServeHTTP(w, request)
		}
	}))
}

// besideAPI adds the routes that take no API key. A ServeMux would redirect some paths of the API.
func (p *process) besideAPI(routes http.Handler) http.Handler {
	webhook := limitBody(maxWebhookBytes, http.HandlerFunc(p.webhook))
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if _, isWebhook := webhookAt(request.URL.Path); isWebhook && request.Method == http.MethodPost {
			webhook.ServeHTTP(w, request)
		} else if request.URL.Path == "/openapi.json" && request.Method == http.MethodGet {
			http.ServeFileFS(w, request, schemas.Files, "openapi.json")
		} else if request.URL.Path == swaggerPath && request.Method == http.MethodGet {
			swagger(w, request)
		} else {
			routes.ServeHTTP(w, request)
		}
	})
}

type health struct {
	Status string `json:"status"`
}

func (p *process) ready(w http.ResponseWriter, request *http.Request) {
	ctx, cancel := context.WithTimeout(request.Context(), readyLimit)
	defer cancel()
	if err := p.store.PingContext(ctx); err != nil {
		p.settings.Logger.Error("the database does not answer", "error", err)
		refuse(w, request, http.StatusServiceUnavailable, exitcode.New(exitcode.Server, "not_ready", "The database does not answer.").AsRetryable())
		return
	}
	answer(w, http.StatusOK, health{"ready"})
}

type webhookPath struct{ workspace, trigger, key string }

func webhookAt(path string) (webhookPath, bool) {
	rest, prefixed := strings.CutPrefix(path, api.TenantPrefix)
	parts := strings.Split(rest, "/")
	if !prefixed || len(parts) != 4 || parts[1] != "webhooks" {
		return webhookPath{}, false
	}
	return webhookPath{parts[0], parts[2], parts[3]}, true
}

func (p *process) webhook(w http.ResponseWriter, request *http.Request) {
	firing, err := p.deliver(request)
	if err == nil {
		answer(w, http.StatusAccepted, firing)
		return
	}
	failure := exitcode.From(err)
	if failure.Reason == api.ReasonQueueFull {
		server.AskToWait(w, failure)
		refuse(w, request, http.StatusTooManyRequests, failure)
		return
	}
	refuse(w, request, failure.Code.HTTPStatus(), failure)
}

func (p *process) deliver(request *http.Request) (api.TriggerFiring, error) {
	at, _ := webhookAt(request.URL.Path)
	delivery := cmp.Or(request.Header.Get("Idempotency-Key"), request.Header.Get("Webhook-Id"), request.Header.Get("X-GitHub-Delivery"))
	unprintable := func(r rune) bool { return r < ' ' || r > '~' }
	if len(delivery) > maxDeliveryID || strings.ContainsFunc(delivery+at.workspace, unprintable) {
		return api.TriggerFiring{}, exitcode.New(exitcode.Validation, "invalid_delivery", "The workspace and the delivery id must be ASCII, and the id at most %d characters.", maxDeliveryID)
	}
	payload, err := io.ReadAll(request.Body)
	if err != nil {
		return api.TriggerFiring{}, err
	}
	return p.app.Firing.DeliverWebhook(request.Context(), p.store.storedAs(at.workspace), at.trigger, at.key, delivery, payload)
}

func answer(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(jsontext.Of(body)) // The caller may have gone.
}

func refuse(w http.ResponseWriter, request *http.Request, status int, failure *exitcode.Error) {
	if server.RefuseAsOpenAI(w, request, status, failure) {
		return
	}
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(status)
	_, _ = w.Write(jsontext.Of(api.Problem{Title: http.StatusText(status), Status: status, Detail: failure.Message, Error: *failure})) // The caller may have gone.
}
