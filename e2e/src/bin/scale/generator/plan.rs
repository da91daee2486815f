//! What the fleet holds. Everything about a workload follows from its number, and numbers sort as names do.

use std::fmt;

use fastrand::Rng;

use super::content::WORDS;

const NAMESPACES: usize = 100;
const NAME_PREFIX: &str = "app-";
const DIGITS: usize = 7;

/// What a kind's objects hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Content {
    /// A spec like a Deployment's, a status with three conditions, and all of Karmada's labels and annotations.
    Varied,
    /// What `make bench-sweep` creates: random settings, a status of one number, and only the metadata that links them.
    Settings,
    /// This many bytes of `data`, and no status.
    Data(usize),
}

/// The workloads of one kind.
#[derive(Clone, Copy)]
pub(crate) struct Family {
    pub(crate) kind: &'static str,
    pub(crate) plural: &'static str,
    pub(crate) content: Content,
    pub(crate) scripted: bool,
    pub(crate) bindings: usize,
    pub(crate) placements: usize,
}

impl Family {
    /// Those that have none are the core group's.
    pub(crate) fn has_status(&self) -> bool {
        !matches!(self.content, Content::Data(_))
    }

    pub(crate) fn api_version(&self) -> &'static str {
        if self.has_status() { "example.com/v1" } else { "v1" }
    }
}

pub(crate) struct Plan {
    pub(crate) clusters: usize,
    pub(crate) families: Vec<Family>,
    /// Whether a `StatusPolicy` takes on every kind.
    pub(crate) policy: bool,
    /// By workload. The kinds alternate, as they do in a real list of Works.
    family_of: Vec<usize>,
}

impl Plan {
    pub(crate) fn new(clusters: usize, families: Vec<Family>, policy: bool) -> Self {
        assert!(families.iter().all(|family| family.placements <= clusters), "more placements than clusters");
        let rounds = families.iter().map(|family| family.bindings).max().unwrap_or_default();
        let turns = (0..rounds).flat_map(|round| (0..families.len()).map(move |family| (round, family)));
        let family_of = turns.filter(|&(round, family)| round < families[family].bindings).map(|turn| turn.1).collect();
        Self { clusters, families, policy, family_of }
    }

    pub(crate) fn bindings(&self) -> usize {
        self.family_of.len()
    }

    pub(crate) fn workload(&self, number: usize) -> Workload<'_> {
        let family_index = self.family_of[number];
        Workload { plan: self, number, family_index, family: &self.families[family_index] }
    }

    pub(crate) fn workloads(&self) -> impl Iterator<Item = Workload<'_>> {
        (0..self.bindings()).map(|number| self.workload(number))
    }

    /// The workload whose number is in the name of a template, binding or Work.
    pub(crate) fn named(&self, name: &str) -> Option<Workload<'_>> {
        let number = name.strip_prefix(NAME_PREFIX)?.get(..DIGITS)?.parse().ok()?;
        (number < self.bindings()).then(|| self.workload(number))
    }
}

pub(crate) fn cluster_name(cluster: usize) -> String {
    format!("member{cluster:03}")
}

/// What a random value is for, so that no two uses share one.
#[derive(Clone, Copy)]
pub(crate) enum Use {
    Name,
    Clusters,
    Spec,
    Status,
    Template,
    Binding,
    Work,
    Member,
    BindingLabel,
    WorkLabel,
}

/// A template with its binding, Works and member objects.
#[derive(Clone, Copy)]
pub(crate) struct Workload<'a> {
    plan: &'a Plan,
    pub(crate) number: usize,
    pub(crate) family_index: usize,
    pub(crate) family: &'a Family,
}

impl Workload<'_> {
    pub(crate) fn random(&self, purpose: Use, cluster: usize) -> Rng {
        let seed = (self.number as u64) << 24 | (cluster as u64) << 8 | purpose as u64;
        Rng::with_seed(Rng::with_seed(seed).u64(..))
    }

    pub(crate) fn uid(&self, purpose: Use, cluster: usize) -> String {
        Uid(self.random(purpose, cluster).u128(..)).to_string()
    }

    pub(crate) fn name(&self) -> String {
        match self.family.content {
            Content::Settings => format!("{NAME_PREFIX}{:0DIGITS$}", self.number),
            _ => format!("{NAME_PREFIX}{:0DIGITS$}-{}", self.number, self.word()),
        }
    }

    pub(crate) fn word(&self) -> &'static str {
        WORDS[self.random(Use::Name, 0).usize(..WORDS.len())]
    }

    pub(crate) fn namespace(&self) -> String {
        match self.family.content {
            Content::Settings => "default".into(),
            _ => format!("team-{:02}", self.number * NAMESPACES / self.plan.bindings()),
        }
    }

    pub(crate) fn binding_name(&self) -> String {
        format!("{}-{}", self.name(), self.family.kind.to_lowercase())
    }

    pub(crate) fn work_name(&self) -> String {
        format!("{}-{:010x}", self.name(), self.random(Use::Name, 1).u64(..1 << 40))
    }

    /// Where it is placed, in order.
    pub(crate) fn clusters(&self) -> Vec<usize> {
        let (all, placements) = (self.plan.clusters, self.family.placements);
        let first = self.random(Use::Clusters, 0).usize(..all);
        let mut clusters: Vec<_> = (0..placements).map(|step| (first + step * (all / placements)) % all).collect();
        clusters.sort_unstable();
        clusters
    }
}

struct Uid(u128);

impl fmt::Display for Uid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hex = format!("{:032x}", self.0);
        write!(f, "{}-{}-{}-{}-{}", &hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..])
    }
}
