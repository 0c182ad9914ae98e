class cases::bad_containment_half_anchor::a {
  include cases::bad_containment_half_anchor::a::inner # want ordering/uncontained-class
  anchor { 'a::begin': } -> Class['cases::bad_containment_half_anchor::a::inner']
}
