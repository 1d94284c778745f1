<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.ascend-dra</groupId>
    <artifactId>ascend-dra</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>test</artifactId>
  <description>Tests of the whole: architecture, image, chart, cluster and benchmarks</description>

  <properties>
    <skipITs>true</skipITs>
    <kubernetes>1.37</kubernetes>
    <side.by.side>false</side.by.side>
    <!-- The manifest of the CLI's jar adds a second SLF4J provider, which no exclusion removes. -->
    <logback>ch.qos.logback.classic.spi.LogbackServiceProvider</logback>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.ascend-dra</groupId>
      <artifactId>kubelet-plugin</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.ascend-dra</groupId>
      <artifactId>dra-controller</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.ascend-dra</groupId>
      <artifactId>cli</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.commonmark</groupId>
      <artifactId>commonmark-ext-heading-anchor</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.testcontainers</groupId>
      <artifactId>testcontainers</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <slf4j.internal.verbosity>WARN</slf4j.internal.verbosity>
            <slf4j.provider>${logback}</slf4j.provider>
          </systemPropertyVariables>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC</argLine>
          <failIfNoTests>true</failIfNoTests>
          <!-- -DskipTests leaves out the unit tests alone; the profiles below decide about these. -->
          <skipTests>false</skipTests>
          <systemPropertyVariables>
            <checkout>${checkout}</checkout>
            <junit.jupiter.execution.parallel.enabled>${side.by.side}</junit.jupiter.execution.parallel.enabled>
            <kubernetes>${kubernetes}</kubernetes>
            <native.dir>${native.dir}</native.dir>
            <slf4j.internal.verbosity>WARN</slf4j.internal.verbosity>
            <slf4j.provider>${logback}</slf4j.provider>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- Tests that need root, the built images and the cluster tools. -->
      <id>cluster</id>
      <properties>
        <it.test>*IT,!VolcanoIT</it.test>
        <side.by.side>true</side.by.side>
        <skipITs>false</skipITs>
      </properties>
    </profile>
    <profile>
      <!-- Benchmarks; they need the same. -->
      <id>bench</id>
      <properties>
        <it.test>*Bench</it.test>
        <skipITs>false</skipITs>
      </properties>
    </profile>
  </profiles>
</project>
