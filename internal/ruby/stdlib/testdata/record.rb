# frozen_string_literal: true

# Prints what Ruby gives for each line of expressions.txt: ruby record.rb > results.txt
%w[base64 cgi csv date digest erb forwardable ipaddr json openssl ostruct pathname pp resolv set shellwords singleton
   stringio strscan time timeout uri yaml zlib].each { |name| require name }

File.foreach(File.join(__dir__, 'expressions.txt'), chomp: true, encoding: 'UTF-8') do |expression|
  puts Object.new.instance_eval(expression).inspect
rescue StandardError => e
  puts "raises #{e.class}"
end
