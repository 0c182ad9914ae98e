# Days of the Gregorian calendar, each held as its midnight in UTC.
class Date
  include Comparable

  class Error < ArgumentError; end

  MONTHNAMES = [nil, *%w[January February March April May June July August September October November December]].freeze
  DAYNAMES = %w[Sunday Monday Tuesday Wednesday Thursday Friday Saturday].freeze
  ABBR_MONTHNAMES = MONTHNAMES.map { |name| name && name[0, 3] }.freeze
  ABBR_DAYNAMES = DAYNAMES.map { |name| name[0, 3] }.freeze

  class << self
    def today = Time.now.to_date
    def leap?(year) = days_in(year, 2) == 29
    def days_in(year, month) = (Time.utc(year + (month / 12), (month % 12) + 1, 1) - 1).day
    def valid_date?(year, month, day) = month.between?(1, 12) && day.abs.between?(1, days_in(year, month))
    def strptime(text, format = '%F') = %w[%F %Y-%m-%d].include?(format) ? parse(text) : Time.send(:read_as_date, text, format).to_date

    def parse(text)
      match = text.match(%r{\A(\d{4})[-/](\d\d?)[-/](\d\d?)(?!\d)}) || text.match(/\A(\d{4})(\d\d)(\d\d)\z/)
      match ? new(*match.captures.map(&:to_i)) : _parse(text)
    end

    alias iso8601 parse
  end

  def initialize(year, month = 1, day = 1)
    Date.julian(year) if year < 1583
    raise Error, 'invalid date' unless Date.valid_date?(year, month, day)

    @time = Time.utc(year, month, day.negative? ? Date.days_in(year, month) + day + 1 : day)
  end

  %i[year month mon day mday wday yday].each { |name| define_method(name) { @time.send(name) } }
  DAYNAMES.each_with_index { |name, number| define_method("#{name.downcase}?") { wday == number } }

  def strftime(format = '%F') = @time.strftime(format.gsub(/%./) { |code| code == '%Z' ? '+00:00' : code })
  def to_s = strftime
  def inspect = "#<Date: #{self} ((#{jd}j,0s,0n),+0s,2299161j)>"
  def rfc3339 = strftime('%FT%T%:z')
  def rfc2822 = strftime('%a, %-d %b %Y %T %z')
  def httpdate = strftime('%a, %d %b %Y %T GMT')
  def to_date = self
  def to_time = Time.local(year, month, day)
  def mjd = jd - 2_400_001
  def cwyear = strftime('%G').to_i
  def eql?(other) = other.is_a?(Date) && self == other
  def upto(last, &block) = step(last, 1, &block)
  def downto(last, &block) = step(last, -1, &block)
  def jd = (@time.to_i / 86_400) + 2_440_588
  def cwday = strftime('%u').to_i
  def cweek = strftime('%V').to_i
  def leap? = Date.leap?(year)
  def hash = jd
  def <=>(other) = other.is_a?(Date) ? days <=> other.days : days - 0.5 <=> other
  def +(other) = (@time + (other * 86_400)).to_date
  def -(other) = other.is_a?(Date) ? days - other.days : self + -other
  def <<(other) = self >> -other
  def succ = self + 1
  def next_day(count = 1) = self + count
  def prev_day(count = 1) = self - count
  def next_month(count = 1) = self >> count
  def prev_month(count = 1) = self << count
  def next_year(count = 1) = self >> (12 * count)
  def prev_year(count = 1) = self << (12 * count)

  def >>(other)
    years, months = (month - 1 + other).divmod(12)
    Date.new(year + years, months + 1, [day, Date.days_in(year + years, months + 1)].min)
  end

  def step(last, stride = 1, &block)
    dates = jd.step(last.jd, stride).map { |number| self + (number - jd) }
    block ? dates.each(&block) && self : dates.each
  end

  alias iso8601 to_s
  alias xmlschema to_s
  alias next succ

  protected

  def days = Rational(@time.to_i, 86_400) + 2_440_588
end

class DateTime < Date
  class << self
    def now = Time.now
    def parse(text) = of(Time.send(:read_as_date, text))
    def strptime(text, format = '%FT%T%z') = of(Time.send(:read_as_date, text, format))
    def of(time) = new(time.year, time.month, time.day, time.hour, time.min, time.sec, time.strftime('%:z'))

    alias iso8601 parse
  end

  def initialize(year, month = 1, day = 1, hour = 0, minute = 0, second = 0, offset = '+00:00')
    super(year, month, day)
    @time = Time.new(year, month, self.day, hour, minute, second, offset == 0 ? '+00:00' : offset.to_str)
  end

  %i[hour min sec].each { |name| define_method(name) { @time.send(name) } }

  def strftime(format = '%FT%T%:z') = @time.strftime(format.gsub(/%./) { |code| code == '%Z' ? '%:z' : code })
  def inspect = "#<DateTime: #{self} ((#{days.floor}j,#{@time.to_i % 86_400}s,0n),#{format('%+d', @time.utc_offset)}s,2299161j)>"
  def zone = strftime('%:z')
  def jd = to_date.jd
  def to_date = @time.to_date
  def to_time = @time
  def new_offset(offset = 0) = DateTime.of(@time.getlocal(offset == 0 ? 0 : offset.to_str))
  def +(other) = DateTime.of(@time + (other * 86_400).to_f)
  def >>(other) = self + ((to_date >> other) - to_date)

  alias minute min
  alias second sec
end
