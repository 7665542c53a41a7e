// Package examples embeds the projects that init --template writes.
package examples

import "embed"

// Templates has a folder for each template. A README is left out, as its links need the checkout.
//
//go:embed support/*.yaml support/*.sh extract docs script
var Templates embed.FS
