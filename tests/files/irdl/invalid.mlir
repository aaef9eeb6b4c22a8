// RUN: tessir-opt --split-input-file --verify-diagnostics

// expected-error @below {{has the name 'Loud'}}
irdl.dialect @Loud

// -----

irdl.dialect @d {
  irdl.type @t {
    %0 = irdl.any
    // expected-error @below {{has the name 'a' twice}}
    irdl.parameters(a: %0, a: %0)
  }
}

// -----

irdl.dialect @d {
  irdl.type @t {
    // expected-error @below {{which defines no type or attribute}}
    %0 = irdl.base @d::@missing
  }
}

// -----

irdl.dialect @d {
  irdl.type @t {
    // expected-error @below {{a name that starts with `!` or `#`}}
    %0 = irdl.base "builtin.integer"
  }
}

// -----

irdl.dialect @d {
  irdl.operation @o {
    // expected-error @below {{at least one block}}
    %0 = irdl.region with size 0
  }
}
