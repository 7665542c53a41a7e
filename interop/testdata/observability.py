"""Reads what fruxon sent with OpenTelemetry's decoder, or what it served with Prometheus's parser, and prints it as JSON."""
import base64
import gzip
import json
import sys

from google.protobuf import json_format
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families


def plain(value):
    kind = value.WhichOneof("value")
    return [plain(item) for item in value.array_value.values] if kind == "array_value" else getattr(value, kind)


def by_key(attributes):
    return {attribute.key: plain(attribute.value) for attribute in attributes}


def from_protobuf(body):
    request = ExportTraceServiceRequest.FromString(body)
    size = request.ByteSize()
    request.DiscardUnknownFields()
    assert request.ByteSize() == size, "a field is not the protocol's"
    return request


def from_json(body):
    # OTLP writes ids as hex, where protobuf's own mapping has base64.
    def with_base64_ids(fields):
        for name in {"traceId", "spanId", "parentSpanId"} & fields.keys():
            fields[name] = base64.b64encode(bytes.fromhex(fields[name])).decode()
        return fields

    return json_format.ParseDict(json.loads(body, object_hook=with_base64_ids), ExportTraceServiceRequest())


def spans(request):
    return [
        {
            "Name": span.name, "Kind": span.kind, "Status": span.status.code, "State": span.trace_state,
            "Trace": span.trace_id.hex(), "ID": span.span_id.hex(), "Parent": span.parent_span_id.hex(),
            "Start": span.start_time_unix_nano, "End": span.end_time_unix_nano,
            "Attributes": by_key(span.attributes), "Resource": by_key(resource.resource.attributes), "Scope": scope.scope.name,
        }
        for resource in request.resource_spans for scope in resource.scope_spans for span in scope.spans
    ]


def samples(text):
    return {
        " ".join([sample.name, *sample.labels.values()]): sample.value
        for family in text_string_to_metric_families(text) for sample in family.samples
    }


given = sys.stdin.buffer.read()
if sys.argv[1] == "metrics":
    json.dump(samples(given.decode()), sys.stdout)
else:
    decode = {"application/x-protobuf": from_protobuf, "application/json": from_json}[sys.argv[1]]
    json.dump(spans(decode(gzip.decompress(given) if sys.argv[2] == "gzip" else given)), sys.stdout)
