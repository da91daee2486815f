//! Databases and brokers.

use super::{
    row::{Facts, GenerationMoves, degraded_if, progressing_if, suspended_if},
    sign::Sign::{self, Absent, Annotation, Fewer, Has, Is, Reason},
};

const ECK_UNMANAGED: Sign = Annotation("eck.k8s.elastic.co/managed", "false");
const STRIMZI: &[&str] = &["kafka.strimzi.io"];

pub(super) const KINDS: &[Facts] = &[
    Facts {
        groups: &["postgresql.cnpg.io"],
        kinds: &["Cluster"],
        states: &[suspended_if(&[Annotation("cnpg.io/reconciliationLoop", "disabled")])],
        unless_failed_or_paused: &[degraded_if(&[Has("ContinuousArchiving", "False"), Has("Ready", "True")])],
        ..Facts::NONE
    },
    // This kind's conditions are about backups and the proxy, and stay True with no database pod ready.
    Facts {
        groups: &["postgres-operator.crunchydata.com"],
        kinds: &["PostgresCluster"],
        states: &[suspended_if(&[Is("spec.shutdown", &["true"])])],
        unless_failed_or_paused: &[
            progressing_if(&[Absent("status.instances")]),
            progressing_if(&[Fewer("status.instances.*.readyReplicas", "spec.instances.*.replicas")]),
            progressing_if(&[Fewer("status.instances.*.updatedReplicas", "spec.instances.*.replicas")]),
        ],
        generation: GenerationMoves::OnSuccess,
        is_well_if_silent: true,
        ..Facts::NONE
    },
    // This kind's conditions are a log of its states.
    Facts {
        groups: &["pxc.percona.com"],
        kinds: &["PerconaXtraDBCluster"],
        misleading: &["conditions"],
        generation: GenerationMoves::OnSuccess,
        ..Facts::NONE
    },
    Facts {
        groups: &["mysql.oracle.com"],
        kinds: &["InnoDBCluster"],
        states: &[
            degraded_if(&[Is("status.cluster.status", INNODB_FAILED)]),
            progressing_if(&[Is("status.cluster.status", &["ONLINE_UNCERTAIN"])]),
            progressing_if(&[
                Fewer("status.cluster.onlineInstances", "spec.instances"),
                Is("status.cluster.status", &["ONLINE"]),
            ]),
        ],
        ..Facts::NONE
    },
    Facts {
        groups: &["k8s.mariadb.com"],
        kinds: &["MariaDB"],
        states: &[
            suspended_if(&[Reason("Ready", &["Cordoned"])]),
            progressing_if(&[Reason("Ready", &["PendingUpdate"])]),
        ],
        ..Facts::NONE
    },
    // This kind has no status.
    Facts { groups: &["databases.spotahome.com"], kinds: &["RedisFailover"], is_well_if_silent: true, ..Facts::NONE },
    Facts {
        groups: &["app.redislabs.com"],
        kinds: &["RedisEnterpriseDatabase"],
        generation: GenerationMoves::OnSuccess,
        ..Facts::NONE
    },
    // `Ready` only says that the connector has not failed.
    Facts {
        groups: STRIMZI,
        kinds: &["KafkaConnector"],
        unless_failed_or_paused: &[
            suspended_if(&[Is("status.connectorStatus.connector.state", &["PAUSED", "STOPPED"])]),
            progressing_if(&[Is("status.connectorStatus.connector.state", &["UNASSIGNED", "RESTARTING"])]),
        ],
        ..Facts::NONE
    },
    // `quorumStatus` says whether a node can be spared.
    Facts {
        groups: &["rabbitmq.com"],
        kinds: &["RabbitmqCluster"],
        states: &[suspended_if(&[Reason("AllReplicasReady", &["ScaledToZero"]), Has("ReconcileSuccess", "True")])],
        misleading: &["quorumStatus"],
        generation: GenerationMoves::OnSuccess,
        ..Facts::NONE
    },
    Facts {
        groups: &["elasticsearch.k8s.elastic.co"],
        kinds: &["Elasticsearch"],
        states: &[suspended_if(&[ECK_UNMANAGED])],
        ..Facts::NONE
    },
    // Red only means that Kibana's Deployment is not Available, as at every start.
    Facts {
        groups: &["kibana.k8s.elastic.co"],
        kinds: &["Kibana"],
        states: &[suspended_if(&[ECK_UNMANAGED])],
        misleading: &["health"],
        unless_failed_or_paused: &[
            progressing_if(&[Fewer("status.availableNodes", "spec.count")]),
            progressing_if(&[Fewer("status.availableNodes", "status.count")]),
            progressing_if(&[Absent("status.availableNodes"), Absent("spec.count")]),
        ],
        is_well_if_silent: true,
        ..Facts::NONE
    },
];

const INNODB_FAILED: &[&str] =
    &["OFFLINE", "OFFLINE_UNCERTAIN", "NO_QUORUM", "NO_QUORUM_UNCERTAIN", "SPLIT_BRAIN", "SPLIT_BRAIN_UNCERTAIN"];
