module libtakeaway.invalid/takeaway

go 1.27
