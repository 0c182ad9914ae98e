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
    def days_in(year, month) = (Time.utc(year, month + 1, 1) - 1).day
    def valid_date?(year, month, day) = month.between?(1, 12) && day.abs.between?(1, days_in(year, month))
    def strptime(text, format = '%F') = %w[%F %Y-%m-%d].include?(format) ? parse(text) : _strptime(text, format)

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
  def to_date = self
  def jd = (@time.to_i / 86_400) + 2_440_588
  def cwday = strftime('%u').to_i
  def cweek = strftime('%V').to_i
  def leap? = Date.leap?(year)
  def hash = jd
  def <=>(other) = other.is_a?(Date) ? jd <=> other.jd : nil
  def +(other) = (@time + (other * 86_400)).to_date
  def -(other) = other.is_a?(Date) ? (jd - other.jd).to_r : self + -other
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

  alias iso8601 to_s
end
