//! `make bench-dump`: the time and peak memory of `vitals judge` on dumps of a generated cluster.

#![expect(clippy::expect_used, reason = "a panic is how a benchmark fails")]

mod cluster;

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, BufWriter, Write},
    path::Path,
    process::Command,
};

use clap::{Parser, ValueEnum};

#[derive(Parser)]
struct Options {
    /// The sizes of the dumps, in MB.
    #[arg(long, num_args = 1.., default_values_t = [50, 100, 500])]
    sizes: Vec<usize>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Format {
    Yaml,
    Json,
}

/// The text around and between the items of a list.
struct Framing {
    start: &'static str,
    separator: &'static str,
    end: &'static str,
}

impl Format {
    fn framing(self) -> Framing {
        match self {
            Self::Yaml => Framing { start: "apiVersion: v1\nitems:\n", separator: "", end: "kind: List\n" },
            Self::Json => Framing {
                start: "{\"apiVersion\": \"v1\", \"items\": [\n",
                separator: ",\n",
                end: "], \"kind\": \"List\"}\n",
            },
        }
    }
}

fn main() -> io::Result<()> {
    let options = Options::parse();
    let folder = tempfile::tempdir()?;
    println!("| Format | Size | Objects | Time | CPU | CPU for each MB | Peak memory |\n|---|---|---|---|---|---|---|");
    for &format in Format::value_variants() {
        for &size in &options.sizes {
            measure(folder.path(), format, size)?;
        }
    }
    Ok(())
}

fn measure(folder: &Path, format: Format, megabytes: usize) -> io::Result<()> {
    let dump = folder.join("dump");
    let table = folder.join("table");
    let usage = folder.join("usage");
    let written = write_dump(&dump, format, megabytes * 1_000_000)?;
    // Only a parent that waits for a process learns its peak memory, and the standard library does not ask.
    let status = Command::new("time")
        .args(["--quiet", "--format=%e %U %S %M", "--output"])
        .args([&usage, &vitals_e2e::binary()])
        .args(["judge", "-"])
        .stdin(File::open(&dump)?)
        .stdout(File::create(&table)?)
        .status()
        .expect("GNU time is on the PATH");
    assert_eq!(status.code(), Some(1), "some objects are not sound");
    let lines = BufReader::new(File::open(&table)?).lines().map_while(Result::ok);
    let explained = lines.filter(|line| line.contains(" deployment/") && line.contains("liveness probe")).count();
    assert_eq!(explained, written.failing, "each failing Deployment has the cause from its pods and Events");

    let usage = fs::read_to_string(usage)?;
    let figures: Vec<f64> = usage.split_whitespace().filter_map(|figure| figure.parse().ok()).collect();
    let [elapsed, user, system, peak_kib] = figures.try_into().expect("four figures from GNU time");
    let cpu = user + system;
    let each = 1000.0 * cpu / f64::from(u32::try_from(megabytes).expect("a size that fits a disk"));
    let peak = peak_kib / 1024.0;
    let objects = written.objects;
    println!(
        "| {format:?} | {megabytes} MB | {objects} | {elapsed:.1} s | {cpu:.1} s | {each:.0} ms | {peak:.0} MiB |"
    );
    Ok(())
}

#[derive(Default)]
struct Written {
    objects: usize,
    /// How many Deployments have crashing pods.
    failing: usize,
}

/// Writes a list of at least this many `bytes`, with its `kind` last as kubectl has it.
fn write_dump(path: &Path, format: Format, bytes: usize) -> io::Result<Written> {
    let mut file = BufWriter::new(File::create(path)?);
    let framing = format.framing();
    file.write_all(framing.start.as_bytes())?;
    let mut written = Written::default();
    let mut size = 0;
    let mut number = 0;
    while size < bytes {
        let fails = number % 10 == 0;
        for object in cluster::application(number, fails) {
            let text = match format {
                Format::Yaml => serde_saphyr::to_string(&[object].as_slice()).map_err(io::Error::other)?,
                Format::Json => format!("{object:#}"),
            };
            write!(file, "{}{text}", if written.objects == 0 { "" } else { framing.separator })?;
            size += text.len();
            written.objects += 1;
        }
        written.failing += usize::from(fails);
        number += 1;
    }
    file.write_all(framing.end.as_bytes())?;
    file.flush()?;
    Ok(written)
}
