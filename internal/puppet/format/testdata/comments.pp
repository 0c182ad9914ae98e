    # Top.   
class a { # After the brace.

      $b = [ 1,    # One.
  # Two.
  2 # No comma yet.
      # Before the end.
]
  $c = /* inline */ 1
    /* A block
       of lines. */
  file { # Why.
    'a': b => 1 }
}
# The end.