//! What the fleet holds. Everything about a workload follows from its number, and numbers sort as names do.

use std::{fmt, ops::Range};

use fastrand::Rng;

use super::words::word;

const NAMESPACES: usize = 100;
const NAMESPACE_PREFIX: &str = "team-";
/// The member that [`Plan::crowded`] fills.
pub(crate) const CROWDED: usize = 0;
const NAME_PREFIX: &str = "app-";
const DIGITS: usize = 7;

/// What a kind's objects hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Content {
    /// A spec like a Deployment's, a status with three conditions, and all of Karmada's labels and annotations.
    Varied,
    /// The same, with this many random bytes more in the spec.
    Padded(usize),
    /// What `make bench-sweep` creates: random settings, a status of one number, and only the metadata that links them.
    Settings,
    /// A real Deployment, which has two `ReplicaSet`s and two pods in each member.
    Deployment,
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
    /// Widgets that have no scripts.
    pub(crate) fn widgets(content: Content, bindings: usize, placements: usize) -> Self {
        Self { kind: "Widget", plural: "widgets", content, scripted: false, bindings, placements }
    }

    /// The kinds with no status are those of the core group.
    pub(crate) fn has_status(&self) -> bool {
        !matches!(self.content, Content::Data(_))
    }

    pub(crate) fn api_version(&self) -> &'static str {
        match self.content {
            Content::Varied | Content::Padded(_) | Content::Settings => "example.com/v1",
            Content::Deployment => "apps/v1",
            Content::Data(_) => "v1",
        }
    }

    pub(crate) fn has_crd(&self) -> bool {
        matches!(self.content, Content::Varied | Content::Padded(_) | Content::Settings)
    }
}

pub(crate) struct Plan {
    pub(crate) clusters: usize,
    pub(crate) families: Vec<Family>,
    /// Whether a `StatusPolicy` takes on every kind.
    pub(crate) policy: bool,
    /// The workloads are spread evenly over this many.
    pub(crate) namespaces: usize,
    /// If set, exactly this many workloads have a copy in the member [`CROWDED`].
    pub(crate) crowded: Option<usize>,
    /// By workload. The kinds alternate, as they do in a real list of Works.
    family_of: Vec<usize>,
}

impl Plan {
    pub(crate) fn new(clusters: usize, families: Vec<Family>, policy: bool) -> Self {
        assert!(families.iter().all(|family| family.placements <= clusters), "more placements than clusters");
        let rounds = families.iter().map(|family| family.bindings).max().unwrap_or_default();
        let mut family_of = Vec::new();
        for round in 0..rounds {
            family_of.extend((0..families.len()).filter(|&family| round < families[family].bindings));
        }
        Self { clusters, families, policy, namespaces: NAMESPACES, crowded: None, family_of }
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

    /// The numbers of the workloads in a namespace.
    pub(crate) fn numbers_in(&self, namespace: &str) -> Option<Range<usize>> {
        let index: usize = namespace.strip_prefix(NAMESPACE_PREFIX)?.parse().ok()?;
        let first = |index: usize| (index * self.bindings()).div_ceil(self.namespaces);
        (index < self.namespaces).then(|| first(index)..first(index + 1))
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
    ReplicaSet,
    Pod,
    Event,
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
        word(&mut self.random(Use::Name, 0))
    }

    pub(crate) fn namespace(&self) -> String {
        if self.family.content == Content::Settings {
            return "default".into();
        }
        let index = self.number * self.plan.namespaces / self.plan.bindings();
        let digits = (self.plan.namespaces - 1).max(1).ilog10() as usize + 1;
        format!("{NAMESPACE_PREFIX}{index:0digits$}")
    }

    pub(crate) fn binding_name(&self) -> String {
        format!("{}-{}", self.name(), self.family.kind.to_lowercase())
    }

    pub(crate) fn work_name(&self) -> String {
        format!("{}-{:010x}", self.name(), self.random(Use::Name, 1).u64(..1 << 40))
    }

    /// Where it is placed, in order.
    pub(crate) fn clusters(&self) -> Vec<usize> {
        let Some(crowded) = self.plan.crowded else { return self.spread_over(0..self.plan.clusters) };
        let mut clusters = self.spread_over(CROWDED + 1..self.plan.clusters);
        // This holds for `crowded` of the numbers, at even steps.
        if self.number * crowded % self.plan.bindings() < crowded {
            clusters.remove(self.number % clusters.len());
            clusters.insert(0, CROWDED);
        }
        clusters
    }

    fn spread_over(&self, among: Range<usize>) -> Vec<usize> {
        let first = self.random(Use::Clusters, 0).usize(..among.len());
        let stride = among.len() / self.family.placements;
        let place = |step| among.start + (first + step * stride) % among.len();
        let mut clusters: Vec<_> = (0..self.family.placements).map(place).collect();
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
