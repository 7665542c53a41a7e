package httpapi

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"unicode"

	"fruxon/internal/api/template"
)

// request builds what is sent, less the credential.
func (t Tool) request(ctx context.Context, settings, arguments Values) (*http.Request, error) {
	descriptor := t.Descriptor.APITool
	values := maps.Clone(settings)
	maps.Copy(values, Pick(t.ParametersMetadata, arguments))
	address, err := t.address(settings, values)
	if err != nil {
		return nil, err
	}
	header := http.Header{"User-Agent": {"fruxon"}}
	for name, text := range descriptor.Headers {
		value := template.Expand(text, values.text)
		if strings.ContainsFunc(value, unicode.IsControl) {
			return nil, fmt.Errorf("the header %s cannot hold a line break or control character", name)
		}
		if !values.omits(text) {
			header.Set(name, value)
		}
	}
	body, contentType, err := fillBody(descriptor, header.Get("Content-Type"), values)
	if err != nil {
		return nil, err
	}
	if contentType != "" {
		header.Set("Content-Type", contentType)
	}
	request, err := http.NewRequestWithContext(ctx, descriptor.Method(), address.String(), bytes.NewReader(body))
	if err == nil {
		request.Header = header
	}
	return request, err
}
