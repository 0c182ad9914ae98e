class StringIO
  include Enumerable

  attr_reader :string

  def initialize(string = +'', mode = 'r+')
    @string = mode.start_with?('w') ? string.clear : string
    @at = mode.start_with?('a') ? string.bytesize : 0
  end

  def pos = @at
  def size = string.bytesize
  def eof? = @at >= size
  def rewind = @at = 0
  def close = nil
  def flush = self
  def <<(item) = tap { write(item) }
  def print(*items) = write(*items) && nil
  def printf(*args) = print(format(*args))
  def puts(*items) = print(*(items.empty? ? [''] : items.flatten).map { |item| "#{item.to_s.delete_suffix("\n")}\n" })
  def read(count = nil) = count ? (take(count).b unless eof?) : take(size)
  def gets = eof? ? nil : take(string.byteslice(@at..)[/.*\n?/].bytesize)
  def readlines = to_a

  def write(*items)
    text = items.join.force_encoding(string.encoding)
    eof? ? string << text : string.replace("#{string.byteslice(0, @at)}#{text}#{string.byteslice(@at + text.bytesize..)}")
    @at += text.bytesize
    text.bytesize
  end

  def each
    return to_enum unless block_given?

    yield gets until eof?
    self
  end

  alias each_line each
  alias length size

  private

  def take(count) = string.byteslice(@at, count).tap { |text| @at += text.bytesize }
end

class StringScanner
  attr_reader :string
  attr_accessor :pos

  def initialize(string)
    @string = string
    @pos = 0
  end

  def rest = string.byteslice(pos..)
  def eos? = pos >= string.bytesize
  def peek(count) = string.byteslice(pos, count)
  def matched = self[0]
  def matched? = !@match.nil?
  def captures = @match&.captures
  def [](group) = @match && @match[group]
  def check(pattern) = (@match = /\A#{Regexp.union(pattern)}/.match(rest)) && matched
  def check_until(pattern) = (@match = pattern.match(rest)) && (@match.pre_match + matched)
  def scan(pattern) = pass(check(pattern))
  def scan_until(pattern) = pass(check_until(pattern))
  def match?(pattern) = check(pattern)&.bytesize
  def skip(pattern) = scan(pattern)&.bytesize
  def skip_until(pattern) = scan_until(pattern)&.bytesize
  def getch = scan(/./m)
  def terminate = tap { @pos = string.bytesize }

  private

  def pass(text) = text&.tap { @pos += text.bytesize }
end
