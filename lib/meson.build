threads_dep = dependency('threads')
json_dep = dependency('nlohmann_json', include_type: 'system')
xml_dep = dependency('pugixml')
curl_dep = dependency('libcurl', version: '>=7.87')
crypto_dep = dependency('libcrypto')
isal_dep = dependency('libisal', required: get_option('isal'))

# What every library of the project is built with.
library_cpp_args = cpp.get_supported_arguments(
  '-fvisibility-inlines-hidden',
  '-fno-semantic-interposition',
  '-fno-plt',
)
library_link_args = [
  '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  '-Wl,-Bsymbolic-functions',
]
# Installed libraries find each other, and a private copy of Arrow, under any prefix.
private_folder = meson.project_name()
library_rpath = '$ORIGIN:$ORIGIN' / private_folder

# What packaging/ needs to know of each library: `uses` and `uses_privately` name our own.
# `static_flags` are for what find_library() found, which it cannot read from `dependencies`.
libraries = {}

core_sources = files(
  'data/arena.cpp',
  'data/calendar.cpp',
  'data/cells.cpp',
  'data/decimal.cpp',
  'data/exception.cpp',
  'data/json_syntax.cpp',
  'data/partition_spec.cpp',
  'data/record.cpp',
  'data/schema_json.cpp',
  'data/store.cpp',
  'data/table_schema.cpp',
  'data/type_info.cpp',
  'data/type_nodes.cpp',
  'data/type_parser.cpp',
  'data/value.cpp',
  'data/value_text.cpp',
  'wire/codec_lz4.cpp',
  'wire/codec_snappy.cpp',
  'wire/codec_zlib.cpp',
  'wire/codec_zstd.cpp',
  'wire/compression.cpp',
  'wire/cpu_level.cpp',
  'wire/crc32c.cpp',
  'wire/record_decoder.cpp',
  'wire/record_encoder.cpp',
  'wire/record_format.cpp',
  'wire/record_stream_reader.cpp',
  'wire/varint.cpp',
  'rest/account.cpp',
  'rest/digest.cpp',
  'rest/error_reply.cpp',
  'rest/http.cpp',
  'rest/odps.cpp',
  'rest/rest_client.cpp',
  'rest/retry.cpp',
  'rest/signing.cpp',
  'rest/url.cpp',
  'sql/instance.cpp',
  'sql/instance_tunnel.cpp',
  'sql/location.cpp',
  'sql/project_client.cpp',
  'sql/resources.cpp',
  'sql/scanner.cpp',
  'sql/sql_task.cpp',
  'sql/statements.cpp',
  'sql/tables.cpp',
  'sql/text.cpp',
  'tunnel/block_ledger.cpp',
  'tunnel/block_sizing.cpp',
  'tunnel/block_upload.cpp',
  'tunnel/block_writer.cpp',
  'tunnel/buffered_writer.cpp',
  'tunnel/data_body.cpp',
  'tunnel/download_session.cpp',
  'tunnel/download_state.cpp',
  'tunnel/flow_control.cpp',
  'tunnel/key_hash.cpp',
  'tunnel/meter.cpp',
  'tunnel/order_guard.cpp',
  'tunnel/pack_upload.cpp',
  'tunnel/page_memory.cpp',
  'tunnel/parallel_reader.cpp',
  'tunnel/range_reader.cpp',
  'tunnel/record_reader.cpp',
  'tunnel/row_intake.cpp',
  'tunnel/row_shape.cpp',
  'tunnel/row_writer.cpp',
  'tunnel/session_replies.cpp',
  'tunnel/slot_replies.cpp',
  'tunnel/spool.cpp',
  'tunnel/stream_state.cpp',
  'tunnel/stream_upload_session.cpp',
  'tunnel/stream_writer.cpp',
  'tunnel/table_channel.cpp',
  'tunnel/table_tunnel.cpp',
  'tunnel/task_pool.cpp',
  'tunnel/upload_commit.cpp',
  'tunnel/upload_session.cpp',
  'tunnel/upload_state.cpp',
  'tunnel/upsert_session.cpp',
  'tunnel/upsert_state.cpp',
  'tunnel/upsert_stream.cpp',
)
core_defines = ['-DODPS_VERSION="@0@"'.format(meson.project_version())]
if isal_dep.found()
  core_sources += files('wire/codec_isal.cpp')
  core_defines += '-DODPS_HAVE_ISAL'
endif

core_dependencies = [
  threads_dep,
  json_dep,
  xml_dep,
  curl_dep,
  crypto_dep,
  isal_dep,
  dependency('protobuf-lite', include_type: 'system'),
  dependency('zlib'),
  dependency('libzstd'),
  dependency('liblz4'),
  dependency('snappy'),
]

core_library = library(
  'odps-tunnel',
  core_sources,
  include_directories: [public_includes, private_includes],
  cpp_args: library_cpp_args + core_defines,
  link_args: library_link_args,
  dependencies: core_dependencies,
  version: meson.project_version(),
  install: true,
)

odps_tunnel_dep = declare_dependency(
  link_with: core_library,
  include_directories: public_includes,
  dependencies: threads_dep,
)
meson.override_dependency('odps-tunnel', odps_tunnel_dep)

# For the project's other libraries and its tests, which also use the headers in lib/.
odps_internal_dep = declare_dependency(
  dependencies: odps_tunnel_dep,
  include_directories: private_includes,
)

libraries += {
  'odps-tunnel': {
    'description': 'C++20 SDK for the Tunnel service of MaxCompute',
    'dependencies': core_dependencies,
  },
}

have_arrow = false
odps_tunnel_arrow_dep = dependency('', required: false)
if with_io
  subdir('io')
endif
if with_arrow
  subdir('arrow')
endif
if with_mock
  subdir('mock')
endif
