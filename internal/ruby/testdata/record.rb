# Reads a JSON list of [kind, source] and prints what real Ruby makes of each, in a process of its own.
require 'erb'
require 'json'
Encoding.default_external = 'UTF-8'

RESULTS = JSON.parse($stdin.read).map do |kind, source|
  IO.popen('-') do |child|
    next child.read if child

    result = begin
      (kind == 'erb' ? ERB.new(source, trim_mode: '-').result : eval(source, TOPLEVEL_BINDING.dup)).inspect
    rescue Exception => e
      "raises #{e.class}"
    end
    $stdout.write(result)
    $stdout.flush
    exit!
  end
end
puts JSON.generate(RESULTS)
