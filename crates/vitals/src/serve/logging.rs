//! The controller's log, on stderr.

use tracing::Level;
use tracing_subscriber::{field::MakeExt, filter::Targets, fmt, prelude::*};
use vitals_core::text::printable;

#[derive(clap::Args)]
pub(super) struct LoggingFlags {
    /// The format of log lines
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    logging_format: LogFormat,
    /// The least severe lines to log: error, warn, info or debug, which includes what scripts print
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log_level: Level,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

impl LoggingFlags {
    /// Starts the log. It takes only Vitals' own lines, since those of libraries may hold headers and bodies.
    pub(super) fn install(&self) {
        let registry = tracing_subscriber::registry().with(Targets::new().with_target("vitals", self.log_level));
        let layer = fmt::layer().with_writer(std::io::stderr).with_target(false);
        match self.logging_format {
            LogFormat::Json => registry.with(layer.json().flatten_event(true)).init(),
            LogFormat::Text => {
                // Values are made printable, so that a script's message cannot forge a line of the log.
                let fields = fmt::format::debug_fn(|line, field, value| {
                    let label = if field.name() == "message" { String::new() } else { format!("{field}=") };
                    write!(line, "{label}{}", printable(&format!("{value:?}")))
                });
                registry.with(layer.fmt_fields(fields.delimited(" "))).init();
            }
        }
    }
}
