//go:build interop

package interop

const asWritten = "Our body stays as its author wrote it, and theirs gains an empty value for each key left out."

const inToolsGet = "Our list has what the model sees, and tools get has the definition."

// officialSteps run in order, and later ones use what earlier ones made.
var officialSteps = []officialStep{
	{line: "login --token $TOKEN --workspace team --base-url $URL"},
	{line: "workspaces list", want: `"workspace":"team"`},
	{line: "keys create --name spare --preset admin", setUp: true, keep: "KEY=id"},
	{line: "keys delete $KEY", exit: 16},
	{line: "keys delete $KEY --yes"},

	{line: "agents list", want: `"id":"echo"`},
	{line: "agents get echo", want: `"id":"echo"`},
	{line: "agents get nobody", exit: 11},
	{line: "agents schema echo", want: `"name":"q"`},
	{line: "agents validate echo -p q=Hi", want: `"valid":true`},
	{line: "agents validate echo -p z=Hi", exit: 12, want: "missing_required"},
	{line: "agents check echo", want: `"overall":"warn"`}, // Both clients warn until a trigger is bound.
	{line: "agents revisions get echo 1", want: "Hello."},
	{line: "agents revisions get echo 1 --as-draft", want: "Hello.", lacks: map[string]string{
		".comment": asWritten, ".assets": asWritten, ".slots": asWritten, ".integrationSlots": asWritten, ".integrationBindings": asWritten,
	}},

	{line: "agents draft pull echo", want: `"source":"revision"`},
	{line: "agents draft push echo", want: `"version":1`, differs: noDraftYet},
	{line: "agents draft status echo", want: `"local_edits":false`},
	{line: "agents draft validate echo --file body.json", want: `"valid":true`},
	{line: "agents draft run echo -p q=Hi", want: `"delta":"Hello."`, keep: "RECORD=record_id"},
	{line: "agents executions list echo --origin TEST", want: `"status":"COMPLETED"`},
	{line: "agents executions get echo $RECORD", want: `"status":"COMPLETED"`},
	{line: "agents executions trace echo $RECORD", want: `"LLM_STEP"`},
	{line: "agents executions result echo $RECORD", want: "Hello."},
	{line: "agents tests list echo", keep: "CHAT=id"},
	{line: "agents tests watch echo", until: "stream_live", want: `"stopped"`},
	{line: "agents tests delete echo $CHAT --yes"},
	{line: "datasets create greetings --file samples.csv", setUp: true, keep: "DATASET=id"},
	{line: "agents draft evaluate echo --list-datasets", want: "greetings"},
	{line: "agents draft evaluate echo --dataset $DATASET --yes", want: `"status"`, keep: "EVALUATION=id"},
	{line: "agents evaluations get echo $EVALUATION --wait", want: `"status":"COMPLETED"`},
	{line: "agents evaluations samples echo $EVALUATION --outcome same", ours: "agents evaluations samples echo $EVALUATION", want: `"outcome":"TIE"`},
	{line: "agents draft discard echo --yes", want: `"discarded":true`, differs: map[string]string{
		"If-Match": "We send the version, so that an edit made meanwhile is not discarded.",
	}},

	{line: "integrations create --file shop.json", want: "custom_shop", lacks: map[string]string{"CUSTOM.tags": "Our integrations have none."}},
	{line: "tools create custom_shop --file order.json", setUp: true},
	{line: "tools list custom_shop --type API", want: `"actionType":"READ_ONLY"`, lacks: map[string]string{
		"[].descriptor": inToolsGet, "[].descriptor.apiTool": inToolsGet, "[].descriptor.apiTool.url": inToolsGet,
		"[].parametersMetadata": inToolsGet, "[].integrationId": inToolsGet,
	}},
	{line: "integrations configs create custom_shop -p region=eu", setUp: true, keep: "CONFIG=id"},
	{line: "integrations configs update custom_shop $CONFIG --file changes.json", want: `"region":"us"`},
	{line: "integrations configs publish custom_shop $CONFIG --note Moved --yes", want: `"configId"`},
	{line: "integrations configs get custom_shop $CONFIG", want: `"region":"us"`},
	{line: "skills list --query money --type custom", want: `"id":"refunds"`},
	{line: "assets create --file samples.csv", keep: "ASSET=id"},
	{line: "assets wait $ASSET", want: `"status":"COMPLETED"`},
	{line: "assets search $ASSET --query Hello", want: "samples.csv"},

	{line: "agents budget set echo --amount 5 --enforce", want: ":5"},
	{line: "agents budget get echo", want: ":5"},
	{line: "agents budget list echo", want: ":5"},
	{line: "agents budget delete echo --yes"},

	{line: "agents draft pull clerk"},
	{line: "agents draft run clerk", want: "waiting_for_human", keep: "GATE=human_approval_request_id", differs: noDraftYet},
	{line: "agents approvals list clerk", want: "PENDING"},
	{line: "agents approvals get clerk $GATE", want: "PENDING"},
	{line: "agents approvals respond clerk $GATE --approve --yes", differs: decisionForWords},
	{line: "agents draft run clerk", setUp: true, keep: "GATE=human_approval_request_id"},
	{line: "agents approvals cancel clerk $GATE --yes"},

	{line: "participants create --file ada.json", keep: "ADA=id"},
	{line: "participants create --file sage.json", setUp: true, keep: "SAGE=id"},
	{line: "participants list", want: "Sage"},
	{line: "participants get $ADA", want: "Ada"},
	{line: "participants bind $ADA desk"},
	{line: "agents roster desk", want: "Ada"},
	{line: "capabilities create --file capability.json", keep: "CAPABILITY=id"},
	{line: "capabilities list", want: "refunds"},
	{line: "consult-pins create --file pin.json", keep: "PIN=id"},
	{line: "consult-pins list --agent desk", want: "refunds"},
	{line: "consult-pins delete $PIN --yes"},
	{line: "capabilities delete $CAPABILITY --yes"},

	{line: "agents sandbox open desk", keep: "SESSION=sessionId"},
	{line: "agents sandbox draft $SESSION", want: `"hasDraft":false`},
	{line: "agents sandbox turn $SESSION --as $ADA --text Hi", want: "accepted"},
	{line: "agents sandbox stream $SESSION", want: `"outcome":"suspended"`, keep: "CONSULT=operationId"},
	{line: "agents sandbox answer $SESSION $CONSULT --text Because --yes"},
	{line: "agents sandbox stream $SESSION", want: `"text":"Noted."`},
	{line: "agents topics list desk", keep: "TOPIC=id"},
	{line: "agents topics messages desk $TOPIC", want: "Noted.", keep: "MESSAGE=id"},
	{line: "agents sandbox fork desk $MESSAGE --send", want: `"resendText":"Hi"`, differs: map[string]string{".anchorMessageId": "Each server made its own id."}},
	// In agent mode we leave out the frames of a scenario that passed, unless asked.
	{line: "agents sandbox test desk.test.json", ours: "agents sandbox test desk.test.json --transcripts", want: `"passed_count":1`},
	{line: "agents sandbox test clerk.test.json", ours: "agents sandbox test clerk.test.json --transcripts", want: `"passed_count":1`, differs: decisionForWords},
	{line: "agents memory forget-subject desk $ADA --yes"},

	{line: "triggers create --file hook.json", setUp: true, keep: "TRIGGER=id"},
	{line: "agents check echo", want: `"overall":"ok"`},
	{line: "agents sandbox open echo", setUp: true, keep: "SESSION=sessionId"},
	{line: "agents sandbox fire $SESSION --trigger $TRIGGER", want: "accepted"},
	{line: "agents sandbox stream $SESSION", want: `"text":"Hello."`},
	{line: "triggers fire $TRIGGER --yes"},
	{line: "triggers unbind $TRIGGER echo --yes"},
	{line: "triggers delete $TRIGGER --yes"},
	{line: "participants unbind $ADA desk --yes"},
	{line: "participants delete $ADA --yes"},
}

var (
	noDraftYet       = map[string]string{"If-Match": "To our server we send 0, so that a draft made meanwhile is not overwritten or run."}
	decisionForWords = map[string]string{".decision": "Our server takes a decision.", ".text": "The hosted service reads the decision from words."}
)
