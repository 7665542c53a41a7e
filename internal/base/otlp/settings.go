package otlp

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

const prefix = "OTEL_EXPORTER_OTLP_"

// Settings is what OpenTelemetry's standard variables ask for.
type Settings struct {
	Sampler Sampler

	endpoint       *url.URL
	headers        http.Header
	encoding       encoding
	gzip           bool
	timeout, delay time.Duration
	tls            *tls.Config
	resource       []Attribute
}

// environment reads variables. An empty one counts as unset.
type environment func(string) string

func (e environment) get(name string) string { return strings.TrimSpace(e(name)) }

// option prefers the variable for traces to that for every signal.
func (e environment) option(suffix string) (name, value string) {
	if name = prefix + "TRACES_" + suffix; e.get(name) == "" {
		name = prefix + suffix
	}
	return name, e.get(name)
}

// ReadSettings returns nil if no spans are wanted. An error quotes no value, as that may be a secret in the wrong place.
func ReadSettings(getenv func(string) string) (*Settings, error) {
	env := environment(getenv)
	exporters := strings.ToLower(env.get("OTEL_TRACES_EXPORTER"))
	_, address := env.option("ENDPOINT")
	if address == "" && exporters == "" || exporters == "none" || strings.EqualFold(env.get("OTEL_SDK_DISABLED"), "true") {
		return nil, nil
	}
	if exporters != "" && !slices.Contains(strings.Split(strings.ReplaceAll(exporters, " ", ""), ","), "otlp") {
		return nil, errors.New("OTEL_TRACES_EXPORTER must be otlp or none")
	}
	s := &Settings{}
	readers := []func(environment) error{s.readProtocol, s.readEndpoint, s.readHeaders, s.readTimes, s.readTLS, s.readResource, s.Sampler.read}
	for _, read := range readers {
		if err := read(env); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *Settings) readProtocol(env environment) error {
	switch name, protocol := env.option("PROTOCOL"); strings.ToLower(protocol) {
	case "", "http/protobuf":
		s.encoding = protobuf{}
	case "http/json":
		s.encoding = protoJSON{}
	case "grpc":
		return fmt.Errorf("%s asks for gRPC, which is not supported: use http/protobuf, and the collector's HTTP port, usually 4318", name)
	default:
		return fmt.Errorf("%s must be http/protobuf or http/json", name)
	}
	name, compression := env.option("COMPRESSION")
	s.gzip = strings.EqualFold(compression, "gzip")
	if !s.gzip && compression != "" && !strings.EqualFold(compression, "none") {
		return fmt.Errorf("%s must be gzip or none", name)
	}
	return nil
}

func (s *Settings) readEndpoint(env environment) error {
	name, address := env.option("ENDPOINT")
	endpoint, err := url.Parse(cmp.Or(address, "http://localhost:4318"))
	if err != nil || endpoint.Hostname() == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return fmt.Errorf("%s must be an address that begins with http:// or https://", name)
	}
	if s.endpoint = endpoint; name == prefix+"ENDPOINT" {
		s.endpoint = endpoint.JoinPath("v1", "traces")
	}
	return nil
}

func (s *Settings) readHeaders(env environment) error {
	name, list := env.option("HEADERS")
	headers, wellFormed := pairs(list)
	s.headers = http.Header{}
	for header, value := range headers {
		badName := strings.ContainsFunc(header, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r) })
		badValue := strings.ContainsFunc(value, func(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f })
		wellFormed = wellFormed && !badName && !badValue
		s.headers.Set(header, value)
	}
	if !wellFormed {
		return fmt.Errorf("%s must be written as name=value,name=value", name)
	}
	return nil
}

func (s *Settings) readTimes(env environment) (err error) {
	name, timeout := env.option("TIMEOUT")
	if s.timeout, err = milliseconds(name, timeout, 10*time.Second); err != nil {
		return err
	}
	const delay = "OTEL_BSP_SCHEDULE_DELAY"
	s.delay, err = milliseconds(delay, env.get(delay), time.Second)
	s.timeout = cmp.Or(s.timeout, time.Hour) // Zero asks for no limit.
	return err
}

func milliseconds(name, value string, unset time.Duration) (time.Duration, error) {
	if value == "" {
		return unset, nil
	}
	count, err := strconv.ParseUint(value, 10, 31)
	if err != nil {
		return 0, fmt.Errorf("%s must be a whole number of milliseconds", name)
	}
	return time.Duration(count) * time.Millisecond, nil
}

func (s *Settings) readTLS(env environment) error {
	s.tls = &tls.Config{}
	if name, file := env.option("CERTIFICATE"); file != "" {
		s.tls.RootCAs = x509.NewCertPool()
		certificates, err := os.ReadFile(file)
		if err != nil || !s.tls.RootCAs.AppendCertsFromPEM(certificates) {
			return fmt.Errorf("%s must name a readable file of PEM certificates", name)
		}
	}
	certificateName, certificate := env.option("CLIENT_CERTIFICATE")
	keyName, key := env.option("CLIENT_KEY")
	if certificate == "" && key == "" {
		return nil
	}
	pair, err := tls.LoadX509KeyPair(certificate, key)
	if err != nil {
		return fmt.Errorf("%s and %s must name the PEM files of a certificate and its key", certificateName, keyName)
	}
	s.tls.Certificates = []tls.Certificate{pair}
	return nil
}

func (s *Settings) readResource(env environment) error {
	resource, wellFormed := pairs(env.get("OTEL_RESOURCE_ATTRIBUTES"))
	if !wellFormed {
		return errors.New("OTEL_RESOURCE_ATTRIBUTES must be written as name=value,name=value")
	}
	resource["service.name"] = cmp.Or(env.get("OTEL_SERVICE_NAME"), resource["service.name"], "fruxon")
	for _, key := range slices.Sorted(maps.Keys(resource)) {
		s.resource = append(s.resource, Attribute{key, resource[key]})
	}
	return nil
}

// pairs reads name=value,name=value, in which a value may be percent-encoded.
func pairs(list string) (all map[string]string, wellFormed bool) {
	all, wellFormed = map[string]string{}, true
	for pair := range strings.SplitSeq(list, ",") {
		name, value, found := strings.Cut(pair, "=")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if decoded, err := url.PathUnescape(value); err == nil {
			value = decoded
		}
		if found && name != "" {
			all[name] = value
		} else if found || name != "" {
			wellFormed = false
		}
	}
	return all, wellFormed
}

// IsHeadersVariable is true of the variables that hold a collector's credentials.
func IsHeadersVariable(name string) bool {
	name = strings.ToUpper(name)
	return strings.HasPrefix(name, prefix) && strings.HasSuffix(name, "_HEADERS")
}

// HeaderValues lists what such a variable holds: each value, and each token without its scheme.
func HeaderValues(list string) (values []string) {
	headers, _ := pairs(list)
	for _, value := range headers {
		values = append(values, value)
		if _, token, hasScheme := strings.Cut(value, " "); hasScheme {
			values = append(values, token)
		}
	}
	slices.Sort(values)
	return values
}
