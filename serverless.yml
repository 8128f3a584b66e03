service: nonneg

plugins:
  - ./scripts/serverless-bundle.cjs

# Set a parameter with --param "name=value". docs/deploying.md describes them.
custom:
  bucket: ${param:bucket, '${self:service}-${sls:stage}-${AWS::AccountId}-${AWS::Region}'}
  readBuckets: ${param:readBuckets, ''}
  concurrency: ${file(./scripts/serverless-settings.cjs):concurrency}
  # The bucket and the state machine call functions that also use them, so roles know both by name.
  machine: ${self:service}-${sls:stage}-batch
  machineArn: !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:stateMachine:${self:custom.machine}
  lambdaTrust:
    Version: "2012-10-17"
    Statement: [{ Effect: Allow, Principal: { Service: lambda.amazonaws.com }, Action: sts:AssumeRole }]
  # Without ListBucket, S3 answers 403 for a key that is merely absent.
  readInputs:
    Effect: Allow
    Action: [s3:GetObject, s3:ListBucket]
    Resource: ${file(./scripts/serverless-settings.cjs):readable}
  startRuns:
    Effect: Allow
    Action: [states:StartExecution]
    Resource: ${self:custom.machineArn}
  alarm: &alarm
    Statistic: Maximum
    Period: 300
    EvaluationPeriods: 1
    Threshold: 0
    ComparisonOperator: GreaterThanThreshold
    TreatMissingData: notBreaching
    AlarmActions: [!Ref AlarmTopic]

provider:
  name: aws
  runtime: nodejs24.x
  architecture: arm64
  region: ${opt:region, 'us-east-1'}
  versionFunctions: false
  logRetentionInDays: 30
  environment:
    NONNEG_BUCKET: !Sub ${self:custom.bucket}
    NONNEG_READ_BUCKETS: ${self:custom.readBuckets}
    NONNEG_STATE_MACHINE: ${self:custom.machineArn}

package:
  individually: true
  excludeDevDependencies: false
  patterns: ["!**"]

functions:
  api:
    handler: build/api/index.handler
    package: { patterns: [build/api/**] }
    role: ApiRole
    memorySize: 3008
    timeout: 29
    events:
      - httpApi: { method: POST, path: /v1/fit, authorizer: { type: aws_iam } }
      - httpApi: { method: POST, path: /v1/path, authorizer: { type: aws_iam } }
      - httpApi: { method: POST, path: /v1/predict, authorizer: { type: aws_iam } }
      - httpApi: { method: POST, path: /v1/uploads, authorizer: { type: aws_iam } }
      - httpApi: { method: POST, path: /v1/jobs, authorizer: { type: aws_iam } }
      - httpApi: { method: GET, path: "/v1/jobs/{id}", authorizer: { type: aws_iam } }
      - httpApi: { method: GET, path: /openapi.json, authorizer: { type: aws_iam } }
      - httpApi: { method: GET, path: /health, authorizer: { type: aws_iam } }
  # Called by the bucket's notifications, below.
  refit:
    handler: build/refit/index.handler
    package: { patterns: [build/refit/**] }
    role: RefitRole
    memorySize: 3008
    timeout: 900
    maximumRetryAttempts: 2
    destinations:
      onFailure: { type: sqs, arn: !GetAtt DeadLetters.Arn }
  # The steps of the state machine, which the schedule starts.
  plan:
    handler: build/plan/index.handler
    package: { patterns: [build/plan/**] }
    role: PlanRole
    memorySize: 1769
    timeout: 900
  shard:
    handler: build/shard/index.handler
    package: { patterns: [build/shard/**] }
    role: ShardRole
    memorySize: 3008
    timeout: 900
  finish:
    handler: build/finish/index.handler
    package: { patterns: [build/finish/**] }
    role: FinishRole
    memorySize: 3008
    timeout: 900
  collect:
    handler: build/collect/index.handler
    package: { patterns: [build/collect/**] }
    role: CollectRole
    memorySize: 1024
    timeout: 900

resources:
  extensions:
    HttpApiStage:
      Properties:
        DefaultRouteSettings:
          ThrottlingRateLimit: ${param:rateLimit, 50}
          ThrottlingBurstLimit: ${param:burstLimit, 100}

  Resources:
    Bucket:
      Type: AWS::S3::Bucket
      DeletionPolicy: RetainExceptOnCreate
      UpdateReplacePolicy: Retain
      DependsOn: RefitPermission
      Properties:
        BucketName: !Sub ${self:custom.bucket}
        VersioningConfiguration: { Status: Enabled }
        OwnershipControls: { Rules: [{ ObjectOwnership: BucketOwnerEnforced }] }
        BucketEncryption:
          ServerSideEncryptionConfiguration: [{ ServerSideEncryptionByDefault: { SSEAlgorithm: AES256 } }]
        PublicAccessBlockConfiguration:
          BlockPublicAcls: true
          BlockPublicPolicy: true
          IgnorePublicAcls: true
          RestrictPublicBuckets: true
        LifecycleConfiguration:
          Rules:
            - Id: scratch
              Status: Enabled
              Prefix: scratch/
              ExpirationInDays: 7
              NoncurrentVersionExpiration: { NoncurrentDays: 1 }
            - Id: jobs
              Status: Enabled
              Prefix: jobs/
              ExpirationInDays: 30
              NoncurrentVersionExpiration: { NoncurrentDays: 1 }
            - Id: old-summaries
              Status: Enabled
              Prefix: summaries/
              NoncurrentVersionExpiration: { NoncurrentDays: 1 }
            - Id: leftovers
              Status: Enabled
              ExpiredObjectDeleteMarker: true
              AbortIncompleteMultipartUpload: { DaysAfterInitiation: 7 }
        # No function may write under models/, so none can trigger itself.
        NotificationConfiguration:
          LambdaConfigurations:
            - Event: s3:ObjectCreated:*
              Function: !GetAtt RefitLambdaFunction.Arn
              Filter: &models { S3Key: { Rules: [{ Name: prefix, Value: models/ }] } }
            - Event: s3:ObjectRemoved:*
              Function: !GetAtt RefitLambdaFunction.Arn
              Filter: *models

    BucketPolicy:
      Type: AWS::S3::BucketPolicy
      Properties:
        Bucket: !Ref Bucket
        PolicyDocument:
          Version: "2012-10-17"
          Statement:
            - Effect: Deny
              Principal: "*"
              Action: s3:*
              Resource: [!GetAtt Bucket.Arn, !Sub "${Bucket.Arn}/*"]
              Condition: { Bool: { aws:SecureTransport: "false" } }

    RefitPermission:
      Type: AWS::Lambda::Permission
      Properties:
        FunctionName: !GetAtt RefitLambdaFunction.Arn
        Action: lambda:InvokeFunction
        Principal: s3.amazonaws.com
        SourceAccount: !Ref AWS::AccountId
        SourceArn: !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}

    Batch:
      Type: AWS::StepFunctions::StateMachine
      Properties:
        StateMachineName: ${self:custom.machine}
        RoleArn: !GetAtt BatchRole.Arn
        Definition: ${file(./handlers/batch.asl.yml)}

    Schedule:
      Type: AWS::Events::Rule
      Properties:
        ScheduleExpression: ${param:schedule, 'rate(1 day)'}
        Targets: [{ Id: batch, Arn: !Ref Batch, RoleArn: !GetAtt ScheduleRole.Arn, Input: "{}" }]

    DeadLetters:
      Type: AWS::SQS::Queue
      Properties: { MessageRetentionPeriod: 1209600, SqsManagedSseEnabled: true }

    AlarmTopic:
      Type: AWS::SNS::Topic

    DeadLettersAlarm:
      Type: AWS::CloudWatch::Alarm
      Properties:
        <<: *alarm
        AlarmDescription: A refit failed three times. Its event is in the dead-letter queue.
        Namespace: AWS/SQS
        MetricName: ApproximateNumberOfMessagesVisible
        Dimensions: [{ Name: QueueName, Value: !GetAtt DeadLetters.QueueName }]

    BatchFailedAlarm:
      Type: AWS::CloudWatch::Alarm
      Properties:
        <<: *alarm
        AlarmDescription: A batch run failed as a whole.
        Namespace: AWS/States
        MetricName: ExecutionsFailed
        Dimensions: [{ Name: StateMachineArn, Value: !Ref Batch }]

    BatchTimedOutAlarm:
      Type: AWS::CloudWatch::Alarm
      Properties:
        <<: *alarm
        AlarmDescription: A batch run did not end within a day.
        Namespace: AWS/States
        MetricName: ExecutionsTimedOut
        Dimensions: [{ Name: StateMachineArn, Value: !Ref Batch }]

    UnfinishedAlarm:
      Type: AWS::CloudWatch::Alarm
      Properties:
        <<: *alarm
        AlarmDescription: A batch run could not finish some model. See its summary under runs/.
        Namespace: nonneg
        MetricName: ModelsUnfinished
        Dimensions: [{ Name: service, Value: nonneg }]

    ApiRole:
      Type: AWS::IAM::Role
      Properties:
        AssumeRolePolicyDocument: ${self:custom.lambdaTrust}
        Policies:
          - PolicyName: api
            PolicyDocument:
              Version: "2012-10-17"
              Statement:
                - Effect: Allow
                  Action: [logs:CreateLogStream, logs:PutLogEvents]
                  Resource: !GetAtt ApiLogGroup.Arn
                - ${self:custom.readInputs}
                - Effect: Allow
                  Action: [s3:GetObject]
                  Resource:
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/results/*
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/jobs/*
                - Effect: Allow
                  Action: [s3:PutObject]
                  Resource:
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/results/*
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/jobs/*/request.json
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/data/uploads/*
                - ${self:custom.startRuns}

    RefitRole:
      Type: AWS::IAM::Role
      Properties:
        AssumeRolePolicyDocument: ${self:custom.lambdaTrust}
        Policies:
          - PolicyName: refit
            PolicyDocument:
              Version: "2012-10-17"
              Statement:
                - Effect: Allow
                  Action: [logs:CreateLogStream, logs:PutLogEvents]
                  Resource: !GetAtt RefitLogGroup.Arn
                - ${self:custom.readInputs}
                - Effect: Allow
                  Action: [s3:GetObject]
                  Resource:
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/results/*
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/summaries/*
                - Effect: Allow
                  Action: [s3:PutObject]
                  Resource:
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/results/*
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/summaries/*
                - Effect: Allow
                  Action: [s3:DeleteObject]
                  Resource:
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/results/*
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/summaries/*
                - ${self:custom.startRuns}
                - Effect: Allow
                  Action: [sqs:SendMessage]
                  Resource: !GetAtt DeadLetters.Arn

    PlanRole:
      Type: AWS::IAM::Role
      Properties:
        AssumeRolePolicyDocument: ${self:custom.lambdaTrust}
        Policies:
          - PolicyName: plan
            PolicyDocument:
              Version: "2012-10-17"
              Statement:
                - Effect: Allow
                  Action: [logs:CreateLogStream, logs:PutLogEvents]
                  Resource: !GetAtt PlanLogGroup.Arn
                - ${self:custom.readInputs}
                - Effect: Allow
                  Action: [s3:GetObject]
                  Resource:
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/results/*
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/jobs/*
                - Effect: Allow
                  Action: [s3:PutObject]
                  Resource:
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/scratch/runs/*
                # The survey is how a table is read. It is made once, here, for all shards.
                - Effect: Allow
                  Action: [s3:GetObject, s3:PutObject]
                  Resource:
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/summaries/*.survey
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/scratch/jobs/*.survey

    ShardRole:
      Type: AWS::IAM::Role
      Properties:
        AssumeRolePolicyDocument: ${self:custom.lambdaTrust}
        Policies:
          - PolicyName: shard
            PolicyDocument:
              Version: "2012-10-17"
              Statement:
                - Effect: Allow
                  Action: [logs:CreateLogStream, logs:PutLogEvents]
                  Resource: !GetAtt ShardLogGroup.Arn
                - ${self:custom.readInputs}
                - Effect: Allow
                  Action: [s3:GetObject]
                  Resource:
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/jobs/*
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/summaries/*.survey
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/scratch/jobs/*.survey
                - Effect: Allow
                  Action: [s3:PutObject]
                  Resource:
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/summaries/*
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/scratch/jobs/*

    FinishRole:
      Type: AWS::IAM::Role
      Properties:
        AssumeRolePolicyDocument: ${self:custom.lambdaTrust}
        Policies:
          - PolicyName: finish
            PolicyDocument:
              Version: "2012-10-17"
              Statement:
                - Effect: Allow
                  Action: [logs:CreateLogStream, logs:PutLogEvents]
                  Resource: !GetAtt FinishLogGroup.Arn
                - ${self:custom.readInputs}
                - Effect: Allow
                  Action: [s3:GetObject]
                  Resource:
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/results/*
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/summaries/*
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/jobs/*
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/scratch/jobs/*
                - Effect: Allow
                  Action: [s3:PutObject]
                  Resource:
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/results/*
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/summaries/*
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/jobs/*
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/scratch/*
                - Effect: Allow
                  Action: [s3:DeleteObject]
                  Resource:
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/results/*
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/summaries/*

    CollectRole:
      Type: AWS::IAM::Role
      Properties:
        AssumeRolePolicyDocument: ${self:custom.lambdaTrust}
        Policies:
          - PolicyName: collect
            PolicyDocument:
              Version: "2012-10-17"
              Statement:
                - Effect: Allow
                  Action: [logs:CreateLogStream, logs:PutLogEvents]
                  Resource: !GetAtt CollectLogGroup.Arn
                - Effect: Allow
                  Action: [s3:ListBucket]
                  Resource: !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}
                - Effect: Allow
                  Action: [s3:GetObject]
                  Resource:
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/scratch/runs/*
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/jobs/*
                - Effect: Allow
                  Action: [s3:PutObject]
                  Resource:
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/runs/*
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/jobs/*/state.json

    BatchRole:
      Type: AWS::IAM::Role
      Properties:
        AssumeRolePolicyDocument:
          Version: "2012-10-17"
          Statement: [{ Effect: Allow, Principal: { Service: states.amazonaws.com }, Action: sts:AssumeRole }]
        Policies:
          - PolicyName: batch
            PolicyDocument:
              Version: "2012-10-17"
              Statement:
                - Effect: Allow
                  Action: [lambda:InvokeFunction]
                  Resource:
                    - !GetAtt PlanLambdaFunction.Arn
                    - !GetAtt ShardLambdaFunction.Arn
                    - !GetAtt FinishLambdaFunction.Arn
                    - !GetAtt CollectLambdaFunction.Arn
                - Effect: Allow
                  Action: [s3:GetObject]
                  Resource:
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/scratch/runs/*
                - Effect: Allow
                  Action: [s3:PutObject, s3:GetObject, s3:ListMultipartUploadParts, s3:AbortMultipartUpload]
                  Resource:
                    - !Sub arn:${AWS::Partition}:s3:::${self:custom.bucket}/scratch/maps/*
                # A distributed map runs its items as executions of the same machine.
                - ${self:custom.startRuns}
                - Effect: Allow
                  Action: [states:DescribeExecution, states:StopExecution]
                  Resource:
                    - !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:execution:${self:custom.machine}:*
                    - !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:execution:${self:custom.machine}/*

    ScheduleRole:
      Type: AWS::IAM::Role
      Properties:
        AssumeRolePolicyDocument:
          Version: "2012-10-17"
          Statement: [{ Effect: Allow, Principal: { Service: events.amazonaws.com }, Action: sts:AssumeRole }]
        Policies:
          - PolicyName: schedule
            PolicyDocument: { Version: "2012-10-17", Statement: ["${self:custom.startRuns}"] }

  Outputs:
    Bucket: { Value: !Ref Bucket }
    StateMachine: { Value: !Ref Batch }
    DeadLetterQueue: { Value: !Ref DeadLetters }
    AlarmTopic: { Value: !Ref AlarmTopic }
