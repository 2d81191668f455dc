module libtakeaway.invalid/bench

go 1.27

require libtakeaway.invalid/takeaway v1.0.0

replace libtakeaway.invalid/takeaway => ../../../bindings/go
