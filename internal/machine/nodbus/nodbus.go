// Package nodbus hides the D-Bus session bus while packages initialise.
//
// The keyring library dials the bus from init, with no time limit: a silent
// socket would hang every command before main, and a missing one can leak a
// dbus-daemon per run. Go initialises ready packages in import-path order, so
// this one runs first as long as its path sorts before github.com and it
// imports nothing that the library does not.
package nodbus

import (
	"os"
	"runtime"
	"strconv"
)

// HelperArgument marks the one process that may dial the bus: a copy of this
// program that its parent can kill when time is up.
const HelperArgument = "__keyring"

const (
	addressVariable = "DBUS_SESSION_BUS_ADDRESS"
	noAddress       = "disabled:"
)

var (
	hidden       bool
	savedAddress string
	hadAddress   bool
)

func init() {
	isHelper := len(os.Args) > 1 && os.Args[1] == HelperArgument
	if runtime.GOOS != "linux" || isHelper && BusExists() {
		return
	}
	savedAddress, hadAddress = os.LookupEnv(addressVariable)
	hidden = os.Setenv(addressVariable, noAddress) == nil
}

// Restore puts the bus address back, so that child processes inherit the
// user's own. main calls it first.
func Restore() {
	if !hidden {
		return
	}
	hidden = false
	// Neither call can fail on a name and value that the environment has held.
	if hadAddress {
		_ = os.Setenv(addressVariable, savedAddress)
	} else {
		_ = os.Unsetenv(addressVariable)
	}
}

// BusExists reports, without dialling, whether there is a session bus that
// would not have to be launched first. Before Restore there is none.
func BusExists() bool {
	switch os.Getenv(addressVariable) {
	case noAddress:
		return false
	case "", "autolaunch:":
		_, err := os.Stat("/run/user/" + strconv.Itoa(os.Getuid()) + "/bus")
		return err == nil
	}
	return true
}
