// Package browser shows a person a web page.
package browser

import (
	"net/url"
	"os/exec"
	"runtime"
)

// Open may fail silently, as the address has been shown. It opens web
// pages only, since the address is the server's word.
func Open(address string) {
	page, err := url.Parse(address)
	if err != nil || page.Scheme != "https" && page.Scheme != "http" {
		return
	}
	opener := exec.Command("xdg-open", page.String())
	switch runtime.GOOS {
	case "darwin":
		opener = exec.Command("open", page.String())
	case "windows":
		opener = exec.Command("rundll32", "url.dll,FileProtocolHandler", page.String())
	}
	if opener.Start() == nil {
		_ = opener.Process.Release()
	}
}
