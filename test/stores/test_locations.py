"""The command, with oss:// and postgresql:// locations and with the sample plug-ins."""

import math
import random
import socket
import struct
import wave

import pytest

from command.conftest import BUILD

OSS = "oss://oss-cn-hangzhou.aliyuncs.com/bucket"
EXAMPLES = "com.aliyun.odps.udf.example"
PLUGINS = BUILD / "samples/plugins"


def test_oss_both_ways(mock, tunnel, s3):
    tunnel.environment["ODPS_OSS_ENDPOINT"] = s3.url
    rng = random.Random(1)
    rows = [f"{number},x{rng.randbytes(500).hex()}" for number in range(10_000)]
    s3.put("command/in/a.csv", "\n".join(rows[:9000]).encode())
    s3.put("command/in/b.csv", "\n".join(rows[9000:]).encode())
    s3.put("command/in/c.txt", b"not a row")
    tunnel("upload", f"{OSS}/command/in/*.csv", "t", "-bs", "2")
    assert sorted(tunnel.rows()) == sorted(rows)

    # More than one part.
    tunnel("download", "t", f"{OSS}/command/out.csv")
    assert s3.get("command/out.csv").decode().splitlines() == tunnel.rows()
    assert "never overwritten" in tunnel.fails("download", "t", f"{OSS}/command/out.csv")

    mock.ddl("CREATE TABLE again (id BIGINT, name STRING)")
    tunnel("download", "t", f"{OSS}/command/slices.avro", "-t", "3")
    tunnel("upload", f"{OSS}/command/slices/", "again")
    assert sorted(tunnel.rows("again")) == sorted(rows)


def test_oss_takes_the_key_that_the_command_was_given(tunnel, s3):
    s3.put("command/one.csv", b"1,a\n")
    tunnel.environment["ODPS_OSS_ENDPOINT"] = s3.url
    key = tunnel.environment.pop("ALIBABA_CLOUD_ACCESS_KEY_ID")
    secret = tunnel.environment.pop("ALIBABA_CLOUD_ACCESS_KEY_SECRET")
    config = tunnel.write("odps_config.ini", f"access_id={key}\naccess_key={secret}\n")
    tunnel("upload", f"{OSS}/command/one.csv", "t", "--config", config)
    assert tunnel.rows("t", "--config", config) == ["1,a"]


def test_postgresql_both_ways(tunnel, postgres):
    postgres.sql(
        "CREATE TABLE people (name text, id int); CREATE TABLE copy (LIKE people, CHECK (id < 9));"
        "INSERT INTO people VALUES ('Ann', 1), ('', 2), (NULL, 3);"
    )
    upload = tunnel("upload", f"{postgres.uri}?table=people", "t")
    assert tunnel.rows() == ["1,Ann", '2,""', "3,"]
    download = tunnel("download", "t", f"jdbc:{postgres.uri}?table=copy/")
    assert postgres.sql("SELECT id, quote_nullable(name) FROM copy") == "1|'Ann'\n2|''\n3|NULL\n"

    tunnel("upload", "-", "t", stdin=b"9,refused\n")
    error = tunnel.fails("download", "t", f"{postgres.uri}?table=copy")
    assert "violates check constraint" in error
    assert postgres.sql("SELECT count(*) FROM copy") == "3\n"
    saved = [path.read_bytes() for path in tunnel.folder.rglob("*") if path.is_file()]
    assert saved
    assert not any(b"w0rd" in content for content in saved)
    assert "w0rd" not in upload.err + download.err + error


@pytest.mark.parametrize(
    ("variables", "parameter"),
    [({"PGSSLMODE": "verify-full"}, ""), ({"PGSERVICE": "strict"}, ""), ({}, "&service=strict")],
)
def test_use_ssl_does_not_lower_a_stricter_mode(tunnel, variables, parameter):
    services = tunnel.write("services.conf", "[strict]\nsslmode=verify-full\n")
    tunnel.environment |= variables | {"PGGSSENCMODE": "disable", "PGSERVICEFILE": str(services)}
    tunnel.environment["PGSSLROOTCERT"] = "absent.crt"
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(120)
        location = f"postgresql://u@127.0.0.1:{listener.getsockname()[1]}/db?table=t&useSSL=true"
        child = tunnel.start("upload", location + parameter, "t")
        with listener.accept()[0] as connection:
            # Agrees to TLS. Only a client that verifies then misses its root certificate.
            connection.recv(8)
            connection.sendall(b"S")
            assert connection.recv(1) == b""
    assert b"absent.crt" in child.communicate()[1]


def test_postgresql_upserts_keep_the_columns_that_it_lacks(tunnel, mock, postgres):
    postgres.sql("CREATE TABLE sums (id int, n int); INSERT INTO sums VALUES (1, 9);")
    mock.ddl(
        "CREATE TABLE k (id BIGINT NOT NULL PRIMARY KEY, name STRING, n BIGINT) TBLPROPERTIES "
        "('transactional'='true', 'acid.partial.fields.update.enable'='true');"
    )
    tunnel("upsert", "-", "k", stdin=b"1,Ada,100\n")
    tunnel("upsert", f"{postgres.uri}?table=sums", "k")
    assert tunnel.rows("k") == ["1,Ada,9"]


def test_text_plugin(tunnel):
    flags = ["--plugin", PLUGINS / "text_storage_handler.so", "--property", "delimiter=<=>"]
    flags += ["--handler", f"{EXAMPLES}.text.TextStorageHandler"]
    text = b"1<=>a,b\n2<=>\n"
    tunnel("upload", tunnel.write("in.txt", text), "t", *flags)
    assert tunnel.rows() == ['1,"a,b"', "2,"]
    assert tunnel("download", "t", "-", *flags).out == text


def test_speech_plugin(mock, tunnel):
    mock.ddl("CREATE TABLE speech (sentence_snr DOUBLE, id STRING)")
    labels = "#!MLF!#\n"
    for name, amplitude in {"loud": 10_000, "soft": 200}.items():
        with wave.open(str(tunnel.folder / f"{name}.wav"), "wb") as file:
            file.setparams((1, 2, 16_000, 0, "NONE", ""))
            for level in (100, amplitude):
                file.writeframes(struct.pack("<hh", level, -level) * 4000)
        labels += f'"*/{name}.lab"\n0 5000000 sil\n5000000 10000000 ah\n.\n'
    flags = ["--plugin", PLUGINS / "speech_storage_handler.so"]
    flags += ["--resource", tunnel.write("labels.mlf", labels)]
    flags += ["--property", "mlfFileName=labels.mlf", "--property", "speechSampleRateInKHz=16"]
    tunnel("upload", "*.wav", "speech", *flags)
    ratios = {row.split(",")[1]: float(row.split(",")[0]) for row in tunnel.rows("speech")}
    assert ratios.keys() == {"loud", "soft"}
    assert math.isclose(ratios["loud"], 40)
    assert math.isclose(ratios["soft"], 20 * math.log10(2))
