class Enumerator
  class Lazy
    include Enumerable

    def initialize(source, &step)
      @source = source
      @step = step
    end

    def each(&block)
      out = Enumerator.new { |yielder| @source.each { |*item| @step.call(yielder, item.size > 1 ? item : item[0]) } }
      out.each(&block)
    end

    def lazy = self
    def force = to_a
    def eager = each
    def map = Lazy.new(self) { |out, item| out << yield(item) }
    def select = Lazy.new(self) { |out, item| out << item if yield(item) }
    def reject = select { |item| !yield(item) }
    def compact = reject(&:nil?)
    def grep(pattern, &block) = select { |item| pattern === item }.map(&block || :itself)
    def filter_map(&block) = map(&block).select(&:itself)
    def flat_map = Lazy.new(self) { |out, item| [yield(item)].flatten(1).each { |part| out << part } }
    def take(count) = stream { |out| count.zero? || each_with_index { |item, at| (out << item) && at + 1 == count && break } }
    def drop(count) = with_index.select { |_, at| at >= count }.map(&:first)
    def take_while = stream { |out| each { |item| yield(item) ? out << item : break } }
    def with_index(first = 0) = stream { |out| each.with_index(first) { |item, at| out << [item, at] } }

    def drop_while
      stream do |out|
        dropping = true
        each { |item| out << item unless dropping &&= yield(item) }
      end
    end

    def uniq
      stream do |out|
        seen = Set.new
        each { |item| out << item if seen.add?(block_given? ? yield(item) : item) }
      end
    end

    def grep_v(pattern) = reject { |item| pattern === item }

    alias collect map
    alias collect_concat flat_map
    alias find_all select
    alias filter select

    private

    def stream(&) = Enumerator.new(&).lazy
  end
end
