# frozen_string_literal: true

# Ruby loads this before each program of a check. It has RSpec and minitest write a line for each
# test beside it, however deep in the project's scripts they are started. It requires nothing, since
# that could load another version of a gem than Bundler would.
module SelfdexReport
  class << self
    # A runner that the tests start themselves is their business.
    def start(reporter)
      return if ENV.key?('SELFDEX_REPORTING')

      ENV['SELFDEX_REPORTING'] = '1'
      WATCH.disable
      @reporter = reporter
      @root = "#{Dir.pwd}/"
      @file = File.open(File.join(__dir__, "ruby-#{Process.pid}-#{Time.now.to_f}.tsv"), 'ab')
      @file.sync = true
    end

    def add(reporter, status, (file, *titles), detail)
      return unless reporter.equal?(@reporter)

      name = [file.to_s.delete_prefix(@root).delete_prefix('./'), *titles].map { |part| part.to_s.b }
      fields = [status, name.reject(&:empty?).join(' > ').tr("\t\n", ' '), detail.to_s.b.tr("\n", "\t")]
      @file.write("#{fields.join("\t")}\n")
    end
  end

  module ForRSpec
    def start(*)
      SelfdexReport.start(self)
      super
    end

    def example_finished(example)
      result = example.execution_result
      groups = example.example_group.parent_groups.reverse.map(&:description)
      name = [example.metadata[:rerun_file_path], *groups, example.description]
      error = example.exception && "#{example.exception.class}: #{example.exception.message.strip}"
      status = error ? 'failed' : (result.pending_message ? 'skipped' : 'passed')
      SelfdexReport.add(self, status, name, error || result.pending_message)
      super
    end

    # RSpec does not say that it has given up, so this does, as TAP would.
    def finish
      puts 'Bail out!' if RSpec.world.wants_to_quit
      super
    end
  end

  module ForMinitest
    def start
      SelfdexReport.start(self)
      super
    end

    def record(result)
      status = result.skipped? ? 'skipped' : (result.passed? ? 'passed' : 'failed')
      name = [result.source_location&.first, result.klass, result.name.sub(/\Atest_\d{4}_/, '')]
      SelfdexReport.add(self, status, name, result.failure&.message)
      super
    end
  end

  HOOKS = { 'RSpec::Core::Reporter' => ForRSpec, 'Minitest::CompositeReporter' => ForMinitest }.freeze
  NAME = Module.instance_method(:name)
  WATCH = TracePoint.trace(:end) do |point|
    hook = HOOKS[NAME.bind(point.self).call]
    point.self.prepend(hook) if hook
  end
end
