class cases::bad_hole_from_hiera_function {
  $bucket = hiera('bad_hole_from_hiera_function_bucket', undef)
  cron { 'sync': command => "/usr/bin/sync-to s3://${bucket}/daily" } # want undef/interpolated
}
