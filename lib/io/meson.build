io_sources = files(
  'attributes.cpp',
  'built_ins.cpp',
  'bulk_writer.cpp',
  'context.cpp',
  'file.cpp',
  'handler.cpp',
  'local_store.cpp',
  'location.cpp',
  'registry.cpp',
  'rejected_row.cpp',
  'stream.cpp',
  'text/cell_parser.cpp',
  'text/cell_printer.cpp',
  'text/clock_reading.cpp',
  'text/delimited.cpp',
  'text/delimiter_choice.cpp',
  'text/dialect.cpp',
  'text/field_decoder.cpp',
  'text/field_printer.cpp',
  'text/guesses.cpp',
  'text/headings.cpp',
  'text/inspection.cpp',
  'text/json_lines.cpp',
  'text/json_reader.cpp',
  'text/json_string.cpp',
  'text/number_text.cpp',
  'text/sample.cpp',
  'text/text_buffer.cpp',
  'text/text_handler.cpp',
  'text/text_stream.cpp',
  'text/time_zone.cpp',
  'text/tokenizer.cpp',
  'text/value_text.cpp',
  'transfer/download.cpp',
  'transfer/inputs.cpp',
  'transfer/job.cpp',
  'transfer/journal.cpp',
  'transfer/load_plan.cpp',
  'transfer/ordered_output.cpp',
  'transfer/planner.cpp',
  'transfer/receipt.cpp',
  'transfer/router.cpp',
  'transfer/sessions.cpp',
  'transfer/target_table.cpp',
  'transfer/task_reader.cpp',
  'transfer/upload.cpp',
  'transfer/upsert.cpp',
)
cpp.has_header('fast_float/fast_float.h', required: true)
io_dependencies = [
  odps_internal_dep,
  crypto_dep,
  json_dep,
  xml_dep,
  dependency('dl'),
  dependency('iconv'),
  dependency('simdjson', include_type: 'system'),
  cpp.find_library('cctz', has_headers: 'cctz/time_zone.h'),
]
version_define = '-DODPS_TUNNEL_VERSION="@0@"'.format(meson.project_version())
io_defines = [version_define]

subdir('binary')
subdir('stores')

io_library = library(
  'odps-tunnel-io',
  io_sources,
  cpp_args: library_cpp_args + io_defines,
  link_args: library_link_args,
  dependencies: io_dependencies,
  version: meson.project_version(),
  install: true,
  install_rpath: library_rpath,
)

odps_tunnel_io_dep = declare_dependency(link_with: io_library, dependencies: odps_tunnel_dep)
meson.override_dependency('odps-tunnel-io', odps_tunnel_io_dep)

libraries += {
  'odps-tunnel-io': {
    'description': 'File formats, stores and parallel transfer for odps-tunnel',
    'uses': ['odps-tunnel'],
    'dependencies': io_dependencies,
    'static_flags': ['-lcctz'],
  },
}
