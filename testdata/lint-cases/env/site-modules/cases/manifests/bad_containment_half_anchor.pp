class cases::bad_containment_half_anchor {
  class { 'cases::bad_containment_half_anchor::a': } -> class { 'cases::bad_containment_half_anchor::b': }
}
