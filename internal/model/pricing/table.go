package pricing

// Date is the day on which the table was read from the sources in docs/costs.md.
const Date = "2026-12-25"

// listed is USD per million tokens: input, cached input, cache write, output.
// Zero means that the vendor lists no such rate.
type listed [4]float64

// row holds only constants, so the linker lays the table out and start-up does nothing.
type row struct {
	model  string
	base   listed
	above  int64 // A request with more input tokens than this is billed at long.
	long   listed
	search float64 // USD per web search.
	from   string  // The UTC day on which this row replaces the model's row above it.
}

var anthropic = []row{
	{model: "claude-fable-5", base: listed{10, 1, 12.5, 50}, search: 0.01},
	{model: "claude-fable-5-1", base: listed{10, 0.25, 12.5, 50}, search: 0.01},
	{model: "claude-fable-5-2", base: listed{8, 0.2, 10, 40}, search: 0.01},
	{model: "claude-haiku-4-5", base: listed{1, 0.1, 1.25, 5}, search: 0.01},
	{model: "claude-haiku-5-5", base: listed{0.1, 0.01, 0.125, 0.5}, above: 100_000, long: listed{0.5, 0.05, 0.625, 2.5}, search: 0.01},
	{model: "claude-mythos-5-2", base: listed{8, 0.2, 10, 40}, search: 0.01},
	{model: "claude-opus-4-5", base: listed{5, 0.5, 6.25, 25}, search: 0.01},
	{model: "claude-opus-4-6", base: listed{5, 0.5, 6.25, 25}, search: 0.01},
	{model: "claude-opus-4-7", base: listed{5, 0.5, 6.25, 25}, search: 0.01},
	{model: "claude-opus-4-8", base: listed{5, 0.5, 6.25, 25}, search: 0.01},
	{model: "claude-opus-5", base: listed{5, 0.5, 6.25, 25}, search: 0.01},
	{model: "claude-opus-5-5", base: listed{4, 0.2, 5, 20}, search: 0.01},
	{model: "claude-sonnet-4-5", base: listed{3, 0.3, 3.75, 15}, above: 200_000, long: listed{6, 0.6, 7.5, 22.5}, search: 0.01},
	{model: "claude-sonnet-4-6", base: listed{3, 0.3, 3.75, 15}, search: 0.01},
	{model: "claude-sonnet-5", base: listed{2, 0.2, 2.5, 10}, search: 0.01},
	{model: "claude-sonnet-5-5", base: listed{2, 0.1, 2.5, 10}, search: 0.01},
}

// These are the peak-hour rates, so a cost is never understated.
var deepSeek = []row{
	{model: "deepseek-flash", base: listed{0.3, 0.006, 0, 1.2}},
	{model: "deepseek-v4-flash", base: listed{0.3, 0.006, 0, 1.2}},
	{model: "deepseek-v4-pro", base: listed{1.32, 0.044, 0, 3.96}},
}

var google = []row{
	{model: "gemini-2.5-flash", base: listed{0.3, 0.03, 0, 2.5}, search: 0.035},
	{model: "gemini-2.5-flash-lite", base: listed{0.1, 0.01, 0, 0.4}, search: 0.035},
	{model: "gemini-3-flash-preview", base: listed{0.5, 0.05, 0, 3}, search: 0.014},
	{model: "gemini-3.1-flash-lite", base: listed{0.25, 0.025, 0, 1.5}, search: 0.014},
	{model: "gemini-3.1-pro-preview", base: listed{2, 0.2, 0, 12}, above: 200_000, long: listed{4, 0.4, 0, 18}, search: 0.014},
	{model: "gemini-3.5-flash", base: listed{1.5, 0.15, 0, 9}, search: 0.014},
	{model: "gemini-3.5-flash-lite", base: listed{0.3, 0.03, 0, 2.5}, search: 0.014},
	{model: "gemini-3.6-flash", base: listed{0.75, 0.075, 0, 3.75}, search: 0.014},
	{model: "gemini-3.6-flash", base: listed{1.5, 0.15, 0, 7.5}, search: 0.014, from: "2027-01-01"},
	{model: "gemini-3.7-flash", base: listed{0.75, 0.075, 0, 3.75}, search: 0.014},
	{model: "gemini-3.7-flash", base: listed{1.5, 0.15, 0, 7.5}, search: 0.014, from: "2027-01-01"},
	{model: "gemini-3.8-flash", base: listed{0.75, 0.075, 0, 3.75}, search: 0.014},
	{model: "gemini-3.8-flash", base: listed{1.5, 0.15, 0, 7.5}, search: 0.014, from: "2027-01-01"},
	{model: "gemini-4-argon", base: listed{4, 0.2, 0, 20}, search: 0.014},
	{model: "gemini-4-carbon", base: listed{4, 0.2, 0, 20}, search: 0.014},
	{model: "gemini-4-hydrogen", base: listed{1.5, 0.075, 0, 7.5}, search: 0.014},
	{model: "gemini-4-neon", base: listed{3, 0.15, 0, 15}, search: 0.014},
}

var openAI = []row{
	{model: "gpt-4.1", base: listed{2, 0.5, 0, 8}},
	{model: "gpt-4.1-mini", base: listed{0.4, 0.1, 0, 1.6}},
	{model: "gpt-4.1-nano", base: listed{0.1, 0.025, 0, 0.4}},
	{model: "gpt-4o", base: listed{2.5, 1.25, 0, 10}, search: 0.01},
	{model: "gpt-4o-2024-05-13", base: listed{5, 0, 0, 15}, search: 0.01},
	{model: "gpt-4o-mini", base: listed{0.15, 0.075, 0, 0.6}},
	{model: "gpt-5", base: listed{1.25, 0.125, 0, 10}, search: 0.01},
	{model: "gpt-5-mini", base: listed{0.25, 0.025, 0, 2}, search: 0.01},
	{model: "gpt-5-nano", base: listed{0.05, 0.005, 0, 0.4}, search: 0.01},
	{model: "gpt-5.1", base: listed{1.25, 0.125, 0, 10}, search: 0.01},
	{model: "gpt-5.2", base: listed{1.75, 0.175, 0, 14}, search: 0.01},
	{model: "gpt-5.4", base: listed{2.5, 0.25, 0, 15}, above: 272_000, long: listed{5, 0.5, 0, 22.5}, search: 0.01},
	{model: "gpt-5.4-mini", base: listed{0.75, 0.075, 0, 4.5}, search: 0.01},
	{model: "gpt-5.4-nano", base: listed{0.2, 0.02, 0, 1.25}, search: 0.01},
	{model: "gpt-5.5", base: listed{5, 0.5, 0, 30}, above: 272_000, long: listed{10, 1, 0, 45}, search: 0.01},
	{model: "gpt-5.6", base: listed{5, 0.5, 6.25, 30}, above: 272_000, long: listed{10, 1, 12.5, 45}, search: 0.01},
	{model: "gpt-5.6-luna", base: listed{0.2, 0.02, 0.25, 1.2}, above: 272_000, long: listed{0.4, 0.04, 0.5, 1.8}, search: 0.01},
	{model: "gpt-5.6-sol", base: listed{5, 0.5, 6.25, 30}, above: 272_000, long: listed{10, 1, 12.5, 45}, search: 0.01},
	{model: "gpt-5.6-terra", base: listed{2, 0.2, 2.5, 12}, above: 272_000, long: listed{4, 0.4, 5, 18}, search: 0.01},
	{model: "gpt-6-astra", base: listed{10, 1, 12.5, 50}, above: 272_000, long: listed{20, 2, 25, 75}, search: 0.01},
	{model: "gpt-6-luna", base: listed{0.1, 0.01, 0.125, 0.5}, above: 272_000, long: listed{0.2, 0.02, 0.25, 0.75}, search: 0.01},
	{model: "gpt-6-sol", base: listed{2, 0.2, 2.5, 10}, above: 272_000, long: listed{4, 0.4, 5, 15}, search: 0.01},
	{model: "gpt-6.1-sol", base: listed{2, 0.1, 2.5, 10}, above: 272_000, long: listed{4, 0.2, 5, 15}, search: 0.01},
	{model: "gpt-6.1-terra", base: listed{1, 0.05, 1.25, 5}, above: 272_000, long: listed{2, 0.1, 2.5, 7.5}, search: 0.01},
	{model: "gpt-6.2-astra", base: listed{8, 0.4, 10, 40}, above: 272_000, long: listed{16, 0.8, 20, 60}, search: 0.01},
	{model: "gpt-6.2-sol", base: listed{2, 0.1, 2.5, 10}, above: 272_000, long: listed{4, 0.2, 5, 15}, search: 0.01},
	{model: "gpt-6.3-astra", base: listed{8, 0.4, 10, 40}, above: 272_000, long: listed{16, 0.8, 20, 60}, search: 0.01},
	{model: "o3", base: listed{2, 0.5, 0, 8}, search: 0.01},
	{model: "o4-mini", base: listed{1.1, 0.275, 0, 4.4}, search: 0.01},
}
