package takeaway

// #include "bridge.h"
import "C"

import (
	"strings"
	"unsafe"
)

// withCString lends text to use, unless C would cut it short.
func withCString(name, text string, use func(*C.char) error) error {
	if strings.ContainsRune(text, 0) {
		return invalid("%s %q contains a NUL byte", name, text)
	}
	c := C.CString(text)
	defer C.free(unsafe.Pointer(c))
	return use(c)
}
