// Settings that serverless.yml has to compute from deploy parameters.

function names(list) {
  return String(list)
    .split(",")
    .map((name) => name.trim())
    .filter(Boolean);
}

/** IAM resources for reading the `readBuckets`. A policy needs at least one, so the stack's own data is among them. */
module.exports.readable = async ({ resolveVariable }) => {
  const buckets = names(await resolveVariable("self:custom.readBuckets"));
  const invalid = buckets.find((name) => !/^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$/.test(name));
  if (invalid) throw new Error(`readBuckets: "${invalid}" is not a bucket's name.`);
  const own = await resolveVariable("self:custom.bucket");
  const paths = [own, `${own}/data/*`, `${own}/models/*`, ...buckets.flatMap((name) => [name, `${name}/*`])];
  return paths.map((path) => ({ "Fn::Sub": `arn:\${AWS::Partition}:s3:::${path}` }));
};

/** A parameter from the command line is text, and the state machine needs a number. 0 would mean no cap. */
module.exports.concurrency = async ({ resolveVariable }) => {
  const count = Number(await resolveVariable("param:concurrency, 50"));
  if (!Number.isInteger(count) || count < 1)
    throw new Error("concurrency must be a whole number of 1 or more.");
  return count;
};
