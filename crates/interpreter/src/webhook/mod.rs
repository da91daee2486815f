//! Interpreter webhooks: their configuration and their wire format. The caller makes the request.

mod configuration;
mod review;

pub use self::{
    configuration::{ClientConfig, ServiceAddress, Webhook},
    review::Review,
};
